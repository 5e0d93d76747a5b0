# A completion handler runs on the library's thread and collects, and only then is the caller's
# semaphore posted. The caller waits GC-safe.
# expect: ok
# julia: ok
# rule: 8, 22
# report: Metal.jl 412
const lib = ENV["NATIVES"]
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const WAITING, COMPLETE = 0, 1

function handler(x::Cint)::Cint
    await(WAITING)
    GC.gc()
    return x
end

function main()
    f = @cfunction(handler, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_start_then_post(f::Ptr{Cvoid}, COMPLETE::Cint)::Cvoid
    @ccall gc_safe=true lib.nat_post_then_wait(WAITING::Cint, COMPLETE::Cint)::Cvoid
end

main()
println("complete")  # prints: complete
