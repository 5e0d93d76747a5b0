local series, smooth, steps, sum, squares, rises = {}, {}, {}, 0, 0, 0
for i = 1, 150000 do series[i] = (series[i - 1] or 0) + (i * i % 1009 / 1009 - 0.5) end
for i = 1, #series - 14 do
  local window = { unpack(series, i, i + 14) }
  table.sort(window)
  smooth[i] = window[8]
end
for i = 2, #smooth do steps[i - 1] = smooth[i] - smooth[i - 1] end
for _, step in ipairs(steps) do sum, rises = sum + step, rises + (step > 1e-9 and 1 or 0) end
for _, step in ipairs(steps) do squares = squares + (step - sum / #steps) ^ 2 end
print(math.floor(1e6 * math.sqrt(squares / #steps) + 0.5) .. " " .. rises)
