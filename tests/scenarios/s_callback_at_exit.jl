# A C exit handler calls back after the program is over. The process ends with the program's
# verdict.
# expect: ok
# julia: ok
# rule: 24
# report: cpython 137735
const lib = ENV["NATIVES"]

function farewell(x::Cint)::Cint
    GC.gc()
    return length("goodbye $x")
end

@ccall lib.nat_call_at_exit(@cfunction(farewell, Cint, (Cint,))::Ptr{Cvoid})::Cvoid
println("done")  # prints: done
