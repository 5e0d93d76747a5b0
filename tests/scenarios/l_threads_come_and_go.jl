# Two thousand C threads each make one callback and exit, while a task collects without pause. A
# thread is adopted GC-safe and released last, so no collection meets one that is half there.
# expect: ok
# julia: ok
# explore: skip each schedule would start two thousand threads
# rule: 12
# report: julia 49928
const lib = ENV["NATIVES"]

const done = Threads.Atomic{Bool}(false)
callback(x::Cint)::Cint = sum([x])

function visit()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_on_many_threads(f::Ptr{Cvoid}, 2000::Cint)::Cint
end

collector = Threads.@spawn for _ in 1:200
    done[] || GC.gc(false)
    yield()
end
println(visit())  # prints: 2000
done[] = true
wait(collector)
