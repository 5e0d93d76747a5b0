# With the tag, a second task that waits in this call is GC-safe, and `check` finds nothing.
# expect: ok
# command: check
# julia: ok
# rule: 7
# report: CUDA.jl 2261
const lib = ENV["NATIVES"]

const rows = String[]

function callback(x::Cint)::Cint
    push!(rows, "row $x")
    return length(rows)
end

function query()
    f = @cfunction(callback, Cint, (Cint,))
    return @ccall gc_safe=true lib.nat_call_locked(f::Ptr{Cvoid}, 1::Cint)::Cint
end

println(query())  # prints: 1
