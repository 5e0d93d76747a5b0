-- The range of the bootstrapped medians of a sample, each found by quickselect.
local floor = math.floor

local function quickselect(a, k)
  local lo, hi = 1, #a
  while lo < hi do
    local pivot, i, j = a[k], lo, hi
    while i <= j do
      while a[i] < pivot do i = i + 1 end
      while a[j] > pivot do j = j - 1 end
      if i <= j then
        a[i], a[j] = a[j], a[i]
        i, j = i + 1, j - 1
      end
    end
    if j < k then lo = i end
    if k < i then hi = j end
  end
  return a[k]
end

local function bootstrap(sample, rounds)
  local n, seed, resample, medians = #sample, 5, {}, {}
  for round = 1, rounds do
    for i = 1, n do
      seed = seed * 16807 % 2147483647
      resample[i] = sample[seed % n + 1]
    end
    medians[round] = quickselect(resample, floor((n + 1) / 2))
  end
  table.sort(medians)
  return medians[floor(rounds / 40)], medians[rounds - floor(rounds / 40)]
end

local sample = {}
for i = 1, 1001 do sample[i] = i * i * 7919 % 100003 end
local low, high = bootstrap(sample, 6000)
print(low .. " " .. high)
