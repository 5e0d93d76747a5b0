# Tasks, channels and atomics, as scripts use them.
using Base.Threads
ch = Channel{String}(2)
t = @spawn begin foreach(i -> put!(ch, "m$i"), 1:3); close(ch) end
println([m for m in ch], istaskdone(t) isa Bool)
tasks = [@spawn sum(chunk) for chunk in Iterators.partition(1:100, 25)]
println(fetch.(tasks), sum(fetch, tasks), mapreduce(fetch, +, tasks), map(fetch, tasks))
counts = [Atomic{Int}(0) for _ in 1:2]
@threads for i in 1:100; atomic_add!(counts[i%2+1], i); end
println(getindex.(counts), [c[] for c in counts])
res = Vector{Any}(undef, 2); @sync for (i, f) in enumerate((sin, string)); @spawn res[i] = f(0); end; println(res)
try @sync begin @spawn error("a"); @spawn throw(KeyError(1)) end catch e; println(length(e), [typeof(x.task.exception) for x in e.exceptions]) end
l = ReentrantLock(); v = Int[]
@threads for x in [3, 1, 2]; @lock l push!(v, x); end; println(sort(v))
c = Channel(Inf); put!(c, 1); put!(c, "a"); println(isready(c), take!(c), fetch(c), eltype(c), typeof(c))
gen = Channel() do c; a, b = 0, 1; while true; put!(c, a); a, b = b, a + b; end; end
println(collect(Iterators.take(gen, 5)), first(gen, 2), take!(gen)); close(gen)
mutable struct R; id; end
log = Int[]; r = finalizer(x -> push!(log, x.id), R(1)); finalize(r); println(log, WeakRef(r).value === r)
println((@timed 1 + 1).value)

# prints: ["m1", "m2", "m3"]true
# prints: [325, 950, 1575, 2200]50505050[325, 950, 1575, 2200]
# prints: [2550, 2500][2550, 2500]
# prints: Any[0.0, "0"]
# prints: 2DataType[ErrorException, KeyError]
# prints: [1, 2, 3]
# prints: true1aAnyChannel{Any}
# prints: Any[0, 1, 1, 2, 3]Any[5, 8]13
# prints: [1]true
# prints: 2
