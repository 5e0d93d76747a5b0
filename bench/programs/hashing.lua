local band, bxor, lshift, rshift = bit.band, bit.bxor, bit.lshift, bit.rshift
local entries = {}
for byte = 0, 255 do
  local crc = byte
  for _ = 1, 8 do crc = band(crc, 1) == 1 and bxor(rshift(crc, 1), 0xedb88320) or rshift(crc, 1) end
  entries[byte] = crc
end

local state, bytes, crc = 1, {}, -1
for i = 1, 4000000 do
  state = bxor(state, lshift(state, 13))
  state = bxor(state, rshift(state, 17))
  state = bxor(state, lshift(state, 5))
  bytes[i] = band(state, 255)
end
for _, byte in ipairs(bytes) do crc = bxor(entries[band(bxor(crc, byte), 255)], rshift(crc, 8)) end
print(string.format("%.0f", bit.bnot(crc) % 2 ^ 32))
