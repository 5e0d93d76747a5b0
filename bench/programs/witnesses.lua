local floor = math.floor
local function power(base, exponent, modulus)
  local result = 1
  while exponent > 0 do
    if exponent % 2 == 1 then result = result * base % modulus end
    base, exponent = base * base % modulus, floor(exponent / 2)
  end
  return result
end
local function passes(n, base)
  local odd, twos = n - 1, 0
  while odd % 2 == 0 do odd, twos = odd / 2, twos + 1 end
  local x = power(base, odd, n)
  if x == 1 then return true end
  for _ = 1, twos do
    if x == n - 1 then return true end
    x = x * x % n
  end
  return false
end
local count = 0
for n = 10000001, 10600001, 2 do
  if passes(n, 2) and passes(n, 3) and passes(n, 5) then count = count + 1 end
end
print(count)
