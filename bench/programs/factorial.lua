local limbs, floor, total = { 1 }, math.floor, 0
for factor = 2, 8000 do
  local carry = 0
  for i = 1, #limbs do
    local product = limbs[i] * factor + carry
    carry, limbs[i] = floor(product / 10000000), product % 10000000
  end
  if carry > 0 then limbs[#limbs + 1] = carry end
end
for _, limb in ipairs(limbs) do
  while limb > 0 do total, limb = total + limb % 10, floor(limb / 10) end
end
print(#limbs .. " " .. total)
