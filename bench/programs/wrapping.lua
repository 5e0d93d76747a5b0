local function wrap(text, width)
  local lines, line = {}, ""
  for word in text:gmatch("%S+") do
    if #line + #word >= width then
      lines[#lines + 1], line = line .. ("."):rep(width - #line), ""
    end
    line = line .. (line == "" and word:sub(1, 1):upper() .. word:sub(2) or " " .. word)
  end
  lines[#lines + 1] = line
  return table.concat(lines, "\n")
end

local words, total = {}, 0
for i = 1, 20000 do words[i] = ("ab"):rep(i * i % 5 + 1) end
local text = table.concat(words, " ")
for width = 20, 70 do total = total + #wrap(text, width) end
print(total)
