# C starts a thread whose callback collects, and joins it. The joining call is tagged, so the
# collector does not wait for it.
# expect: ok
# julia: ok
# rule: 8, 12
# report: Metal.jl 412
const lib = ENV["NATIVES"]

function callback(x::Cint)::Cint
    GC.gc()
    return 2x
end

function main()
    f = @cfunction(callback, Cint, (Cint,))
    return @ccall gc_safe=true lib.nat_call_on_new_thread(f::Ptr{Cvoid}, 21::Cint)::Cint
end

println(main())  # prints: 42
