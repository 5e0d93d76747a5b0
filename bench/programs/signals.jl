# Passes messages to handlers that are registered by topic, with variable arguments.
const handlers = Dict{Symbol,Vector{Function}}()
on(handler, topic) = push!(get!(() -> Function[], handlers, topic), handler)
emit(topic, arguments...) = foreach(handler -> handler(arguments...), handlers[topic])

stock, takings, alerts = zeros(Int, 50), 0.0, 0
on(:sale) do item, amount, price
    stock[item] -= amount
    stock[item] < 0 && emit(:shortage, item)
end
on((item, amount, price) -> (global takings += amount * price), :sale)
on(item -> stock[item] += 20, :shortage)
on(item -> (global alerts += 1), :shortage)

for i in 1:2_000_000
    emit(:sale, i % 50 + 1, i % 3, 0.25 * (i % 8))
end
println(round(Int, takings), " ", alerts)
