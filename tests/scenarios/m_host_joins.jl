# A host's thread calls into the runtime, returns, and then joins a thread that collects. It has no
# way to tag its join, and needs none: it is GC-safe whenever it is outside the runtime.
# expect: ok
# julia: ok
# rule: 12
# report: PythonCall.jl 578
const lib = ENV["NATIVES"]

setup(x::Cint)::Cint = length("ready $x")

function work(x::Cint)::Cint
    GC.gc()
    return x
end

function host()
    f, g = @cfunction(setup, Cint, (Cint,)), @cfunction(work, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_act_as_host(f::Ptr{Cvoid}, g::Ptr{Cvoid})::Cint
end

println(host())  # prints: 8
