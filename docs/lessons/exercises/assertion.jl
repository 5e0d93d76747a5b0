# Nothing here is undefined, and yet it trips the assertion. Find the allocation, and keep the call
# GC-safe.
# expect: ok
function greeting_length(name)
    state = @ccall jl_gc_safe_enter()::Int8
    count = @ccall strlen("hello, $name"::Cstring)::Csize_t
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    return count
end

println(greeting_length("world"))  # prints: 12
