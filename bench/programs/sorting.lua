local plain, keyed, x = {}, {}, 1
for i = 1, 500000 do
  x = x * 16807 % 2147483647
  plain[i], keyed[i] = x, x
end
table.sort(plain)
table.sort(keyed, function(a, b) return a % 1000 < b % 1000 end)
print(plain[1000] .. " " .. keyed[250000] % 1000)
