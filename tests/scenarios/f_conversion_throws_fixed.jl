# The argument does not fit a Cint, so its conversion throws. That happens before the tagged call
# goes safe.
# expect: ok
# julia: ok
# rule: 3, 9
# report: ObjectiveC.jl 43
function magnitude(x)
    result = @ccall gc_safe=true abs(x::Cint)::Cint
    return result
end

try
    magnitude(2^40)
catch e
    println("caught ", typeof(e))  # prints: caught InexactError
end
GC.gc()
