local floor = math.floor
local function chain(n)
  local steps = 0
  while n ~= 1 do n, steps = n % 2 == 0 and n / 2 or 3 * n + 1, steps + 1 end
  return steps
end

local function gcd(a, b)
  while b > 0 do a, b = b, a % b end
  return a
end

local function powermod(base, power, modulus)
  local result = 1
  while power > 0 do
    if power % 2 == 1 then result = result * base % modulus end
    base, power = base * base % modulus, floor(power / 2)
  end
  return result
end

local best, longest, coprimes, palindromes, primes = 1, 0, 0, 0, 0
for n = 1, 100000 do
  local steps = chain(n)
  if steps > longest then best, longest = n, steps end
end
for n = 1, 1500 do
  for k = 1, n do coprimes = coprimes + (gcd(n, k) == 1 and 1 or 0) end
end
for n = 1, 400000 do
  local text = tostring(n)
  if text == text:reverse() then palindromes = palindromes + 1 end
end
for n = 3, 200001, 2 do primes = primes + (powermod(2, n - 1, n) == 1 and 1 or 0) end
print(best .. " " .. coprimes .. " " .. palindromes .. "\n" .. primes)
