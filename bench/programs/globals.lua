total = 0
x = 1
for i = 1, 5000000 do
  x = x * 16807 % 2147483647
  if x % 3 == 0 then total = total + i % 10 end
end
print(total)
