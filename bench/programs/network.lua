local exp = math.exp
local function squash(x) return 1 / (1 + exp(-x)) end
local function dot(a, b)
  local total = 0
  for i = 1, #a do total = total + a[i] * b[i] end
  return total
end

local function train(hidden, output, input, wanted)
  local inner = {}
  for i, row in ipairs(hidden) do inner[i] = squash(dot(row, input)) end
  local result = squash(dot(output, inner))
  local slope = (wanted - result) * result * (1 - result)
  for i, row in ipairs(hidden) do
    local step = slope * output[i] * inner[i] * (1 - inner[i])
    for j = 1, #row do row[j] = row[j] + step * input[j] end
  end
  for i = 1, #output do output[i] = output[i] + slope * inner[i] end
  return (wanted - result) ^ 2
end

local hidden, output, samples, total = {}, {}, {}, 0
for i = 1, 12 do
  hidden[i], output[i] = {}, math.cos(i)
  for j = 1, 16 do hidden[i][j] = math.sin(i * j) end
end
for n = 1, 65535, 257 do
  local input = {}
  for k = 0, 15 do input[k + 1] = math.floor(n / 2 ^ k) % 2 end
  samples[#samples + 1] = { input, n % 2 }
end
for _ = 1, 200 do
  for _, sample in ipairs(samples) do total = total + train(hidden, output, unpack(sample)) end
end
print(math.floor(100 * total + 0.5))
