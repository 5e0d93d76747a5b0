local lines, totals, report, most = {}, {}, {}, 0
for i = 1, 150000 do lines[i] = "city" .. i % 40 .. ", " .. i * 37 % 1000 .. ".5, " .. i % 12 + 1 end
for _, line in ipairs(lines) do
  local city, amount, month = line:match("^%s*(.-)%s*,%s*(.-)%s*,%s*(.-)%s*$")
  totals[city] = (totals[city] or 0) + tonumber(amount)
  report[#report + 1] = string.format("%-8s %02d %10.2f\n", city, tonumber(month), totals[city])
end
for _, total in pairs(totals) do most = math.max(most, total) end
print(#table.concat(report) .. " " .. math.floor(most + 0.5))
