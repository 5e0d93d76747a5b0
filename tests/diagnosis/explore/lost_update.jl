# Both tasks read the counter before either writes it.
# expect: error
# command: explore

const counter = Ref(0)
bump() = (counter[] += 1)
@sync for _ in 1:2
    Threads.@spawn bump()
end
println(counter[])  # prints: 1
@assert counter[] == 2
