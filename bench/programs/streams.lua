local function rest(s)
  if type(s.rest) == "function" then s.rest = s.rest() end
  return s.rest
end
local function scaled(s, k) return { head = s.head * k, rest = function() return scaled(rest(s), k) end } end

local function merged(a, b)
  if a.head < b.head then return { head = a.head, rest = function() return merged(rest(a), b) end } end
  if b.head < a.head then return { head = b.head, rest = function() return merged(a, rest(b)) end } end
  return { head = a.head, rest = function() return merged(rest(a), rest(b)) end }
end

local function hamming(n)
  local all = { head = 1 }
  all.rest = function() return merged(scaled(all, 2), merged(scaled(all, 3), scaled(all, 5))) end
  local s = all
  for _ = 2, n do s = rest(s) end
  return s.head
end

local total = 0
for n = 3000, 3100 do total = total + hamming(n) % 1000 end
print(total)
