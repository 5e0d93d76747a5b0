# Shoppers join the shortest queue of a shop, minute by minute.
mutable struct Shopper
    arrived::Int
    items::Int
end

function simulate(tills, minutes)
    queues, seed, waits = [Shopper[] for _ in 1:tills], 3, Int[]
    for minute in 1:minutes
        seed = seed * 16807 % 2147483647
        if seed % 10 < 7
            push!(argmin(length, queues), Shopper(minute, seed % 15 + 1))
        end
        for queue in queues
            isempty(queue) && continue
            first(queue).items -= 1
            first(queue).items == 0 && push!(waits, minute - popfirst!(queue).arrived)
        end
    end
    return length(waits), maximum(waits), sum(waits) ÷ length(waits)
end
println(join(simulate(6, 1_200_000), " "))
