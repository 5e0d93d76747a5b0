function spawn(n)
    total = 0
    for i in 1:n
        total += fetch(Threads.@spawn i % 3)
    end
    return total
end

function locking(n)
    guard, total = ReentrantLock(), 0
    for _ in 1:n
        @lock guard total += 1
    end
    return total
end

function channel(n)
    there, back = Channel{Int}(1), Channel{Int}(1)
    Threads.@spawn for _ in 1:n
        put!(back, take!(there) + 1)
    end
    x = 0
    for _ in 1:n
        put!(there, x)
        x = take!(back)
    end
    return x
end

for (work, n) in ((spawn, 5000), (locking, 2_000_000), (channel, 10_000))
    work(10)
    seconds = @elapsed println(work(n))
    println(stderr, work, ": ", seconds * 1e9 / n)
end
