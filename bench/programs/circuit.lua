local function class(level)
  local meta = { __index = { level = level } }
  return function(a, b) return setmetatable({ a = a, b = b }, meta) end
end
local Input = class(function(gate, _, word) return bit.band(bit.rshift(word, gate.a), 1) == 1 end)
local And = class(function(gate, wires) return wires[gate.a] and wires[gate.b] end)
local Or = class(function(gate, wires) return wires[gate.a] or wires[gate.b] end)
local Xor = class(function(gate, wires) return wires[gate.a] ~= wires[gate.b] end)
local gates, wires, flips = { Input(16) }, {}, 0
for i = 0, 7 do
  local n = #gates
  for _, gate in ipairs({ Input(i), Input(i + 8), Xor(n + 1, n + 2), Xor(n + 3, n),
    And(n + 1, n + 2), And(n + 3, n), Or(n + 5, n + 6) }) do gates[#gates + 1] = gate end
end
for i = 1, #gates do wires[i] = false end
for word = 0, 2 ^ 17 - 1 do
  for i, gate in ipairs(gates) do
    local new = gate:level(wires, word)
    if new ~= wires[i] then flips = flips + 1 end
    wires[i] = new
  end
end
print(flips)
