local lines = {}
for i = 1, 200000 do lines[i] = "name" .. i % 1000 .. "," .. i .. "," .. i % 97 + 0.25 .. "\n" end
local records = {}
for line in table.concat(lines):gmatch("[^\n]+") do
  local name, id, score = line:match("([^,]*),([^,]*),([^,]*)")
  records[#records + 1] = { name = name, id = tonumber(id), score = tonumber(score) }
end
local scores, names, count, total = {}, {}, 0, 0
for _, r in ipairs(records) do
  if r.id % 2 == 1 then scores[#scores + 1] = r.score end
  if not names[r.name] then names[r.name], count = true, count + 1 end
end
for _ = 1, 20 do
  local next = {}
  for i = 1, #scores do next[i] = scores[i] * 0.5 + 4 end
  scores = next
end
for i = 1, #scores do total = total + scores[i] end
print(count .. " " .. math.floor(total + 0.5))
