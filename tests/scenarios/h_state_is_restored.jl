# After its callback, a tagged call is GC-safe again. Here it goes on to wait in C until another
# thread has collected.
# expect: ok
# julia: ok
# rule: 11
# report: postgresql-libpq 19
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const IN_C, COLLECTED = 0, 1
callback(x::Cint)::Cint = length("notice $x")

function call()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_then_wait(f::Ptr{Cvoid}, IN_C::Cint, COLLECTED::Cint)::Cint
end

t = Threads.@spawn call()
await(IN_C)
GC.gc()
post(COLLECTED)
println(fetch(t))  # prints: 8
