local function emit(out, x)
  if type(x) == "string" then
    out[#out + 1] = '"' .. x:gsub('"', '\\"') .. '"'
  elseif type(x) ~= "table" then
    out[#out + 1] = tostring(x)
  elseif x[1] then
    out[#out + 1] = "["
    for i, item in ipairs(x) do
      if i > 1 then out[#out + 1] = "," end
      emit(out, item)
    end
    out[#out + 1] = "]"
  else
    local keys = {}
    for key in pairs(x) do keys[#keys + 1] = key end
    table.sort(keys)
    out[#out + 1] = "{"
    for i, key in ipairs(keys) do
      if i > 1 then out[#out + 1] = "," end
      emit(out, key)
      out[#out + 1] = ":"
      emit(out, x[key])
    end
    out[#out + 1] = "}"
  end
end

local function person(i)
  return { id = i, name = 'user "' .. i .. '"', active = i % 2 == 0, tags = { "a", i % 7, true } }
end

local total = 0
for round = 1, 40 do
  local people, out = {}, {}
  for i = 1, 2000 do people[i] = person(i * round) end
  emit(out, people)
  total = total + #table.concat(out)
end
print(total)
