local sizes, depth, queue, head, most = { 151, 173, 199 }, { [0] = 0 }, { { 0, 0, 0 } }, 1, 0
local function key(state) return (state[1] * 1000 + state[2]) * 1000 + state[3] end
while queue[head] do
  local state = queue[head]
  head = head + 1
  for from = 0, 3 do for to = 0, 3 do
    if from ~= to then
      local poured = from == 0 and sizes[to] - state[to] or to == 0 and state[from]
        or math.min(state[from], sizes[to] - state[to])
      local next = { state[1], state[2], state[3] }
      if to > 0 then next[to] = next[to] + poured end
      if from > 0 then next[from] = next[from] - poured end
      if not depth[key(next)] then
        most = depth[key(state)] + 1
        depth[key(next)], queue[#queue + 1] = most, next
      end
    end
  end end
end
print(#queue .. " " .. most)
