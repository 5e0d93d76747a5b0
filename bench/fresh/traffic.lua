-- The distance driven and the stops made by cars that dawdle at random on a ring road.
local min = math.min
local road, cars, limit, seed = 2000, 400, 5, 7
local place, speed = {}, {}
for i = 1, cars do
  place[i], speed[i] = 5 * (i - 1), 0
end
local driven, stops = 0, 0

for tick = 1, 14000 do
  for i = 1, cars do
    local ahead = i == cars and 1 or i + 1
    local gap = (place[ahead] - place[i] - 1) % road
    local v = min(speed[i] + 1, limit, gap)
    seed = seed * 16807 % 2147483647
    if v > 0 and seed % 100 < 25 then v = v - 1 end
    if v == 0 and speed[i] > 0 then stops = stops + 1 end
    speed[i] = v
  end
  for i = 1, cars do
    place[i] = (place[i] + speed[i]) % road
    driven = driven + speed[i]
  end
end
print(driven .. " " .. stops)
