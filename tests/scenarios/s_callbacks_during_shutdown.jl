# A C thread keeps calling back while the program ends. Shutting down neither waits for that thread
# nor crashes it.
# expect: ok
# julia: ok
# explore: skip the calling thread never ends
# rule: 24
# report: cpython 137735
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

function tick(x::Cint)::Cint
    post(0)
    return length("tick $x")
end

@ccall lib.nat_keep_calling(@cfunction(tick, Cint, (Cint,))::Ptr{Cvoid})::Cvoid
await(0)
println("done")  # prints: done
