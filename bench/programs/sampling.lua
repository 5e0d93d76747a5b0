local ceil, min, max = math.ceil, math.min, math.max
local state, counts = { seed = 1, place = 0, steps = 0 }, {}
for i = 1, 20 do counts[i] = 0 end
while state.steps < 2000000 do
  state.seed = state.seed * 16807 % 2147483647
  state.place = 0.9 * state.place + state.seed / 2147483647
  local bin = min(max(ceil(2 * state.place), 1), 20)
  counts[bin] = counts[bin] + 1
  state.steps = state.steps + 1
end
print(max(unpack(counts)))
