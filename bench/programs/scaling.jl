# The same allocating work, done by one task and then by each of two.
mutable struct Link
    value::Int
    next::Union{Link,Nothing}
end

function churn()
    total = 0
    for _ in 1:100_000
        list = nothing
        for i in 1:1000
            list = Link(i, list)
        end
        total += list.value
    end
    return total
end

together(tasks) = @elapsed println(sum(fetch, [Threads.@spawn churn() for _ in 1:tasks]))
together(2)
println(stderr, "one task: ", together(1) * 1e9, "\neach of two: ", together(2) * 1e9 / 2)
