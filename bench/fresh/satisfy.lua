-- How many random formulas of three-literal clauses can be satisfied, by splitting on literals.
local function contains(list, x)
  for i = 1, #list do if list[i] == x then return true end end
  return false
end
local function assume(clauses, literal)
  local rest = {}
  for i = 1, #clauses do
    local c = clauses[i]
    if not contains(c, literal) then
      local kept, n = {}, 0
      for k = 1, #c do if c[k] ~= -literal then n = n + 1; kept[n] = c[k] end end
      rest[#rest + 1] = kept
    end
  end
  return rest
end
local function satisfiable(clauses)
  if #clauses == 0 then return true end
  local shortest = clauses[1]
  for i = 2, #clauses do if #clauses[i] < #shortest then shortest = clauses[i] end end
  if #shortest == 0 then return false end
  local literal = shortest[1]
  if satisfiable(assume(clauses, literal)) then return true end
  return #shortest > 1 and satisfiable(assume(clauses, -literal))
end
local function randomformula(variables, size, seed)
  local clauses = {}
  for i = 1, size do
    local clause = {}
    while #clause < 3 do
      seed = seed * 48271 % 2147483647
      local v = seed % variables + 1
      if not (contains(clause, v) or contains(clause, -v)) then
        clause[#clause + 1] = seed < 1073741824 and v or -v
      end
    end
    clauses[i] = clause
  end
  return clauses
end
local count = 0
for seed = 1, 100 do if satisfiable(randomformula(30, 129, seed)) then count = count + 1 end end
print(count)
