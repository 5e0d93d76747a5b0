# Two tasks meet new types all the time, so they compete for the compiler's lock while a third
# collects.
# expect: ok
# julia: ok
# rule: 6
# report: julia 56638
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

unwrap(::Val{N}) where {N} = N

function compile(numbers)
    post(0)
    return sum(n -> unwrap(Val(n)), numbers)
end

a = Threads.@spawn compile(1:20)
b = Threads.@spawn compile(21:40)
await(0)
for _ in 1:20
    GC.gc(false)
end
println(fetch(a) + fetch(b))  # prints: 820
