# Nothing here is undefined, and yet it trips the assertion. Find the allocation, and keep the call
# GC-safe.
# expect: ok
function greeting_length(name)
    count = @ccall gc_safe=true strlen("hello, $name"::Cstring)::Csize_t
    return count
end

println(greeting_length("world"))  # prints: 12
