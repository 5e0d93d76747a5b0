function counter(step)
    count = 0
    return () -> count += step
end
adder(n) = x -> x + n

function main()
    total = 0
    for i in 1:1_000_000
        tick, add = counter(i % 5), adder(i % 3)
        for _ in 1:5
            total = add(total) + tick()
        end
    end
    println(total)
end
main()
