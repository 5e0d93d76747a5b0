# The same two calls, made GC-safe by the tag.
function ask()
    @ccall gc_safe=true getpid()::Cint
    answer = @ccall gc_safe=true libmissing.get_property()::Cint
    return answer
end

try
    ask()
catch problem
    println("caught ", typeof(problem))
end
