# The first thing that a new thread does is to collect, while others are arriving and leaving.
# expect: ok
# julia: ok
# rule: 12
# report: julia 56097
const lib = ENV["NATIVES"]

function callback(x::Cint)::Cint
    GC.gc(false)
    return Threads.threadpool() == :foreign
end

function visit()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_on_many_threads(f::Ptr{Cvoid}, 8::Cint)::Cint
end

println(visit())  # prints: 8
