local function entry(i, j) return 1.0 / ((i + j - 2) * (i + j - 1) * 0.5 + i) end

local function times(out, v, transposed)
  for i = 1, #v do
    local total = 0.0
    for j = 1, #v do
      total = total + v[j] * (transposed and entry(j, i) or entry(i, j))
    end
    out[i] = total
  end
end

local n, u, v, scratch = 800, {}, {}, {}
for i = 1, n do u[i] = 1.0 end
for _ = 1, 10 do
  times(scratch, u, false)
  times(v, scratch, true)
  times(scratch, v, false)
  times(u, scratch, true)
end
local uv, vv = 0.0, 0.0
for i = 1, n do
  uv = uv + u[i] * v[i]
  vv = vv + v[i] * v[i]
end
print(math.floor(math.sqrt(uv / vv) * 1e9))
