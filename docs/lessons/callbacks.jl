# C's qsort calls back to compare. The callback collects, and refuses one value.
function compare(a::Ptr{Cint}, b::Ptr{Cint})::Cint
    x, y = unsafe_load(a), unsafe_load(b)
    min(x, y) < 0 && error("no negative numbers")
    GC.gc()
    return cmp(x, y)
end

function sort_in_c(numbers)
    callback = @cfunction(compare, Cint, (Ptr{Cint}, Ptr{Cint}))
    @ccall gc_safe=true qsort(numbers::Ptr{Cint}, length(numbers)::Csize_t, 4::Csize_t,
        callback::Ptr{Cvoid})::Cvoid
    return numbers
end

println(sort_in_c(Cint[2, 1]))
try
    sort_in_c(Cint[2, -1])
catch problem
    println("after qsort returned: ", problem.msg)
end
