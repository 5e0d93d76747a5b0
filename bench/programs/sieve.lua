limit = 5000000
composite, primes = {}, {}
for n = 1, limit do composite[n] = false end
for n = 2, limit do
  if not composite[n] then
    primes[#primes + 1] = n
    for multiple = n * n, limit, n do composite[multiple] = true end
  end
end
widest, twins = 0, 0
for i = 1, #primes - 1 do
  gap = primes[i + 1] - primes[i]
  widest = math.max(widest, gap)
  if gap == 2 then twins = twins + 1 end
end
print(#primes .. " " .. widest .. " " .. twins)
