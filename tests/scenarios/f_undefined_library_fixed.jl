# The tag brackets the machine call alone. The library's name is looked up before that, so the error
# is an ordinary one, and another task can collect while it is raised.
# expect: ok
# julia: ok
# rule: 3, 9
# report: julia 57057
function get_property()
    result = @ccall gc_safe=true libmissing.get_property()::Cint
    return result
end

collector = Threads.@spawn for _ in 1:5
    GC.gc(false)
end
try
    get_property()
catch e
    println("caught ", typeof(e), " for ", e.var)  # prints: caught UndefVarError for libmissing
end
wait(collector)
