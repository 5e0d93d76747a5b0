# The library does not exist. Its error is raised before the tagged call goes safe, so it can be
# caught.
# expect: ok
# julia: ok
# rule: 3, 9
# report: julia 57057
function get_property()
    result = @ccall gc_safe=true "libnot_installed".get_property()::Cint
    return result
end

try
    get_property()
catch e
    println("caught ", typeof(e))  # prints: caught ErrorException
end
GC.gc()
