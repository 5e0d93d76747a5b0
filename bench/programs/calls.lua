local natives = package.loadlib(os.getenv("BENCH_LUA_NATIVES"), "luaopen_natives")()
local next_of, mixed, step, repeat_calls = natives.next, natives.mixed, natives.step, natives.repeat_calls

local function plain(n)
  local x = 0
  for _ = 1, n do x = next_of(x) end
  return x
end

local function with_six(n)
  local x = 0.0
  for i = 1, n do x = mixed(i, x, 2, 0.5, 3, 1.0) end
  return x
end

-- Lua has no structs by value, so a point travels as two numbers.
local function with_point(n)
  local x, y = 0.0, 0.0
  for _ = 1, n do x, y = step(x, y) end
  return x + y
end

local function callback(n) return repeat_calls(function(x) return x + 1 end, n) end

for _, row in ipairs({
  { "tagged", plain }, { "untagged", plain }, { "mixed", with_six }, { "structs", with_point },
  { "callback", callback }, { "adopted", callback },
}) do
  local n, start = 5000000, os.clock()
  print(string.format("%d", row[2](n)))
  io.stderr:write(row[1], ": ", (os.clock() - start) * 1e9 / n, "\n")
end
