# A parallel map, and other ways to share work between tasks.

using Base.Threads
function pmap(f, xs; n=3)
    jobs = Channel{Tuple{Int,eltype(xs)}}(length(xs)) do ch
        foreach(p -> put!(ch, p), enumerate(xs))
    end
    out = Vector{Any}(undef, length(xs))
    @sync for _ in 1:n
        @spawn for (i, x) in jobs
            out[i] = try f(x) catch e; e end
        end
    end
    out
end
println(pmap(x -> x < 0 ? error("neg") : x^2, [1, -2, 3]))
chunks = Iterators.partition(1:1000, cld(1000, 4))
println(sum(fetch, [@spawn sum(c) for c in chunks]))
t = @spawn error("boom")
try wait(t) catch e; println(typeof(e), " ", e.task.exception, " ", t.result, istaskfailed(t)) end
try @sync begin @spawn error("a"); @spawn 1 end catch e; println(typeof(e), length(e)) end
counter = Base.Lockable(Dict{Symbol,Int}())
@threads :dynamic for i in 1:100
    lock(counter) do d; d[:n] = get(d, :n, 0) + i end
end
println(@lock counter counter[][:n])
sem = Base.Semaphore(2); println(Base.acquire(() -> 1, sem))
ch = Channel{Int}(10); foreach(i -> put!(ch, i), 1:5); close(ch)
total = Atomic{Int}(0); Threads.foreach(x -> atomic_add!(total, x), ch); println(total[])

# prints: Any[1, ErrorException("neg"), 9]
# prints: 500500
# prints: TaskFailedException ErrorException("boom") ErrorException("boom")true
# prints: CompositeException1
# prints: 5050
# prints: 1
# prints: 15
