# Libraries that variables name, the nesting of manual transitions, and errors around a call.
library = "libm.so.6"
@noinline cube_root(x) = ccall((:cbrt, library), Cdouble, (Cdouble,), x)
println(cube_root(1.0))
library = "libno_such"
println(cube_root(8.0))

function thrown(f)
    try
        f()
    catch failure
        return nameof(typeof(failure))
    end
end
println(thrown(() -> ccall((:cbrt, library), Cdouble, (Cdouble,), 1.0)))
println(thrown(() -> ccall(error("no pointer"), Cint, ())))

function nested_transitions()
    outer = @ccall jl_gc_safe_enter()::Int8
    inner = @ccall jl_gc_unsafe_enter()::Int8
    text = string(outer, " ", inner)
    @ccall jl_gc_safepoint()::Cvoid
    println(text)
    @ccall jl_gc_unsafe_leave(inner::Int8)::Cvoid
    @ccall jl_gc_safe_leave(outer::Int8)::Cvoid
end
nested_transitions()

# prints: 1.0
# prints: 2.0
# prints: ErrorException
# prints: ErrorException
# prints: 0 2
