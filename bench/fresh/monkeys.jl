# The two busiest of a troop of monkeys that throw numbered items to each other by fixed rules.
mutable struct Monkey
    items
    change
    divisor
    yes
    no
    handled
end

function playround!(troop, modulus)
    for monkey in troop
        for item in monkey.items
            worry = monkey.change(item) % modulus
            target = worry % monkey.divisor == 0 ? monkey.yes : monkey.no
            push!(troop[target].items, worry)
        end
        monkey.handled += length(monkey.items)
        empty!(monkey.items)
    end
end

adding(k) = x -> x + k
times(k) = x -> x * k
changes = [times(7), adding(4), x -> x * x, adding(8), times(19), adding(1), adding(6), adding(3)]
divisors = [5, 17, 2, 13, 3, 19, 7, 11]
troop = [Monkey([50 + 7i + 3k for k in 1:5], changes[i], divisors[i],
                (i + 2) % 8 + 1, (i + 4) % 8 + 1, 0) for i in 1:8]
modulus = prod(divisors)
for _ in 1:100000
    playround!(troop, modulus)
end
busiest = sort([monkey.handled for monkey in troop], rev = true)
println(busiest[1], " ", busiest[2])
