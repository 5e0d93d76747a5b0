# A tagged call fails, and returns into a collection. Parking makes system calls of its own, so
# errno is saved before the thread leaves the safe state.
# expect: ok
# julia: ok
# rule: 21
# report: dotnet/runtime 79856
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const IN_C, GO, ENOSPC = 0, 1, 28

function fail()
    @ccall gc_safe=true lib.nat_post_then_fail(IN_C::Cint, GO::Cint, ENOSPC::Cint)::Cint
    return Libc.errno()
end

function attempt()
    t = Threads.@spawn fail()
    await(IN_C)
    post(GO)
    GC.gc(false)
    return fetch(t)
end

println(all(_ -> attempt() == ENOSPC, 1:20))  # prints: true
