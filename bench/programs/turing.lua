local rules = {
  A = { [0] = { 1, 1, "B" }, { 1, -1, "C" } }, B = { [0] = { 1, 1, "C" }, { 1, 1, "B" } },
  C = { [0] = { 1, 1, "D" }, { 0, -1, "E" } }, D = { [0] = { 1, -1, "A" }, { 1, -1, "D" } },
  E = { [0] = { 1, 1, "H" }, { 0, -1, "A" } },
}

local tape, head, state, total = {}, 0, "A", 0
for _ = 1, 6000000 do
  local rule = rules[state][tape[head] or 0]
  tape[head], head, state = rule[1], head + rule[2], rule[3]
end
for _, mark in pairs(tape) do total = total + mark end
print(total)
