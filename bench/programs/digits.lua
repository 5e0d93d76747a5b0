local number, floor, total = { 1 }, math.floor, 0
for factor = 2, 3000 do
  local carry = 0
  for i = 1, #number do
    local product = number[i] * factor + carry
    carry, number[i] = floor(product / 10), product % 10
  end
  while carry > 0 do
    number[#number + 1] = carry % 10
    carry = floor(carry / 10)
  end
end
for _, digit in ipairs(number) do total = total + digit end
print(#number .. " " .. total)
