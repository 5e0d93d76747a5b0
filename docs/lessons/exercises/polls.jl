# This search never allocates, so with Julia's polls it holds up every collection. Give it a poll.
# expect: ok
# flags: --polls=allocations --timeout 2
const searching, enough = Threads.Atomic{Bool}(false), Threads.Atomic{Bool}(false)

function search()
    guess = 1
    searching[] = true
    while !enough[]
        guess = 3guess + 1
    end
    return guess
end

task = Threads.@spawn search()
while !searching[]
    yield()
end
GC.gc()
enough[] = true
println(typeof(fetch(task)))  # prints: Int64
