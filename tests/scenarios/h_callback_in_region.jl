# A callback fires inside a manual safe region. It is GC-unsafe while it runs, so it may allocate
# and collect, and the region goes on afterwards: another thread collects while the second call
# waits.
# expect: ok
# julia: ok
# rule: 11
# report: postgresql-libpq 19
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const IN_C, COLLECTED = Cint(0), Cint(1)

function callback(x::Cint)::Cint
    text = "notice $x"
    GC.gc()
    return length(text)
end

@noinline function call(f::Ptr{Cvoid}, posted::Cint, awaited::Cint)
    state = @ccall jl_gc_safe_enter()::Int8
    result = @ccall lib.nat_call(f::Ptr{Cvoid}, awaited::Cint)::Cint
    @ccall lib.nat_post_then_wait(posted::Cint, awaited::Cint)::Cvoid
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return result
end

const f = @cfunction(callback, Cint, (Cint,))
call(f, Cint(-1), Cint(-1))  # The first call looks the symbols up.
t = Threads.@spawn call(f, IN_C, COLLECTED)
await(IN_C)
GC.gc()
post(COLLECTED)
println(fetch(t))  # prints: 8
