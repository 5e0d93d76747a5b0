# Workers on channels, shared counters, and errors that cross tasks.
using Base.Threads

struct Job
    id::Int
    limit::Int
end

function sieve(n)
    prime = trues(n)
    prime[1] = false
    for p in 2:isqrt(n)
        prime[p] && (prime[p^2:p:n] .= false)
    end
    findall(prime)
end

jobs = Channel{Job}(4)
results = Channel{Pair{Int,Int}}(32)
handled = Atomic{Int}(0)
workers = map(1:3) do _
    @spawn for job in jobs
        put!(results, job.id => length(sieve(job.limit)))
        atomic_add!(handled, 1)
    end
end
for (id, limit) in enumerate(10 .^ (1:5))
    put!(jobs, Job(id, limit))
end
close(jobs)
foreach(wait, workers)
close(results)
println(sort!(collect(results)), " after ", handled[], " jobs")

function collatz(n)
    steps = 0
    while n != 1
        n = iseven(n) ? n >> 1 : 3n + 1
        steps += 1
    end
    steps
end

lengths = zeros(Int, 3000)
@threads for n in eachindex(lengths)
    lengths[n] = collatz(n)
end
println(findmax(lengths))

histogram, guard = Dict{Int,Int}(), ReentrantLock()
@sync for chunk in Iterators.partition(lengths, 500)
    @spawn begin
        mine = Dict{Int,Int}()
        foreach(n -> mine[n÷50] = get(mine, n ÷ 50, 0) + 1, chunk)
        lock(() -> mergewith!(+, histogram, mine), guard)
    end
end
println(sort(collect(histogram)))

function merge_sort(v)
    length(v) <= 500 && return sort(v)
    left = @spawn merge_sort(v[1:end÷2])
    right = merge_sort(v[end÷2+1:end])
    a, out = fetch(left), similar(v, 0)
    while !isempty(a) && !isempty(right)
        push!(out, popfirst!(a[1] <= right[1] ? a : right))
    end
    append!(out, a, right)
end
println(merge_sort(lengths) == sort(lengths))

squares = Channel{Int}() do channel
    foreach(i -> put!(channel, i^2), 1:5)
end
println(collect(squares))

failing = @spawn sieve(0)
try
    fetch(failing)
catch e
    println(typeof(e), " from ", typeof(e.task.result), " ", istaskfailed(failing))
end

# prints: [1 => 4, 2 => 25, 3 => 168, 4 => 1229, 5 => 9592] after 5 jobs
# prints: (216, 2919)
# prints: [0 => 1294, 1 => 794, 2 => 789, 3 => 121, 4 => 2]
# prints: true
# prints: [1, 4, 9, 16, 25]
# prints: TaskFailedException from BoundsError true
