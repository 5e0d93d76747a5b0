# A bounds check is left out only if no thread of any launch can fail it. Each kernel that keeps its
# check is also launched so that it fails.
# expect: ok
using CUDA

function halving(::Val{first}, ::Val{extra}) where {first,extra}
    shared, t, width = CuStaticSharedArray(Int, 256), threadIdx().x, first
    while width > 0
        t <= width && (shared[t+width+extra] = 1)
        width ÷= 2
    end
end
function doubling()
    shared, width = CuStaticSharedArray(Int, 256), 1
    while width <= 512
        shared[width] = 1
        width *= 2
    end
end
by_thread(::Val{n}) where {n} = (CuStaticSharedArray(Int, n)[threadIdx().x] = 1; nothing)
masked(i, ::Val{mask}) where {mask} = (CuStaticSharedArray(Int, 16)[(i&mask)+1] = 1; nothing)
guarded(i) = (1 <= i <= 16 && (CuStaticSharedArray(Int, 16)[i] = 1); nothing)
half_guarded(i) = (i <= 16 && (CuStaticSharedArray(Int, 16)[i] = 1); nothing)
otherwise(i) = (i < 1 || i > 17 || (CuStaticSharedArray(Int, 16)[i] = 1); nothing)
wrapping(i) = (i > 0 && i + 1 <= 16 && (CuStaticSharedArray(Int, 16)[i+1] = 1); nothing)

function judge(f, arguments...)
    code = sprint(CUDA.code_cuda, f, map(typeof, arguments))
    fails = try
        @cuda threads=1024 f(arguments...)
        synchronize()
        false
    catch e
        e isa CUDA.KernelException || rethrow()
        true
    end
    return (occursin("    out_of_bounds(", code), fails)
end

for call in ((halving, Val(128), Val(0)), (by_thread, Val(1024)), (masked, -1, Val(15)), (guarded, 16))
    @assert judge(call...) == (false, false) string(call)
end
for call in ((halving, Val(129), Val(0)), (halving, Val(128), Val(1)), (halving, Val(128), Val(-2)),
    (doubling,), (by_thread, Val(1023)), (masked, -1, Val(16)), (masked, -1, Val(-2)), (half_guarded, 0),
    (otherwise, 17), (wrapping, typemax(Int)))
    @assert judge(call...) == (true, true) string(call)
end
