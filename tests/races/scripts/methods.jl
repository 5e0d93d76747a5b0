# Methods are redefined, with other result types, under tasks that call them in every way.
# expect: ok
# flags: -t 8
include("../racing.jl")

version(x) = 0
inlined(x) = (version(x), version(x))
called_back(x::Int) = (inspect(version(x)); x)
const pointer_to_it, stop = @cfunction(called_back, Int, (Int,)), Threads.Atomic{Bool}(false)

callers = map((
    i -> inspect(inlined(i)),
    i -> inspect(version(Any[1, 2.0, "3", (4,)][1+i%4])),
    i -> inspect(map(version, [1, 2])),
    i -> insist(i == @ccall gc_safe=true $pointer_to_it(i::Int)::Int),
    i -> inspect(fetch(Threads.@spawn inlined(i))),
    i -> i % 64 == 0 && GC.gc(false),
)) do call
    Threads.@spawn for i in Iterators.countfrom(1)
        stop[] && break
        call(i)
        i % 16 == 0 && yield()
    end
end

include("../versions.jl")
include("../versions.jl")
include("../versions.jl")
include("../versions.jl")
include("../versions.jl")
include("../versions.jl")
include("../versions.jl")
include("../versions.jl")
stop[] = true
foreach(wait, callers)
@assert flaws[] == 0
println(inlined(1))  # prints: ("1", "1")
