# The library lacks the function. The lookup fails before the tagged call goes safe, so its error
# can be caught.
# expect: ok
# julia: ok
# rule: 3, 9
# report: julia 57057
const lib = ENV["NATIVES"]

function get_property()
    result = @ccall gc_safe=true lib.nat_not_exported()::Cint
    return result
end

try
    get_property()
catch e
    println("caught ", typeof(e))  # prints: caught ErrorException
end
GC.gc()
