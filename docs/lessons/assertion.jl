# Two calls are made GC-safe by hand. The second names a library that was never defined.
function ask()
    state = @ccall jl_gc_safe_enter()::Int8
    @ccall getpid()::Cint
    answer = @ccall libmissing.get_property()::Cint
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return answer
end

try
    ask()
catch problem
    println("caught ", typeof(problem))
end
