local handlers, stock, takings, alerts = { sale = {}, shortage = {} }, {}, 0, 0
local function on(topic, handler) table.insert(handlers[topic], handler) end
local function emit(topic, ...)
  for _, handler in ipairs(handlers[topic]) do handler(...) end
end

for item = 1, 50 do stock[item] = 0 end
on("sale", function(item, amount)
  stock[item] = stock[item] - amount
  if stock[item] < 0 then emit("shortage", item) end
end)
on("sale", function(_, amount, price) takings = takings + amount * price end)
on("shortage", function(item) stock[item] = stock[item] + 20 end)
on("shortage", function() alerts = alerts + 1 end)

for i = 1, 2000000 do emit("sale", i % 50 + 1, i % 3, 0.25 * (i % 8)) end
print(math.floor(takings + 0.5) .. " " .. alerts)
