const lib = ENV["BENCH_NATIVES"]

struct Point
    x::Cdouble
    y::Cdouble
end

function tagged(n)
    x = 0
    for _ in 1:n
        x = @ccall gc_safe=true lib.bench_next(x::Int64)::Int64
    end
    return x
end

function untagged(n)
    x = 0
    for _ in 1:n
        x = @ccall lib.bench_next(x::Int64)::Int64
    end
    return x
end

function mixed(n)
    x = 0.0
    for i in 1:n
        x = @ccall gc_safe=true lib.bench_mixed(i::Int64, x::Cdouble, 2::Cint, 0.5::Cdouble, 3::Int64, 1.0::Cdouble)::Cdouble
    end
    return Int(x)
end

function structs(n)
    p = Point(0, 0)
    for _ in 1:n
        p = @ccall gc_safe=true lib.bench_step(p::Point)::Point
    end
    return Int(p.x + p.y)
end

next(x::Int64) = x + 1
callback(n) = @ccall gc_safe=true lib.bench_repeat(@cfunction(next, Int64, (Int64,))::Ptr{Cvoid}, n::Int64)::Int64
adopted(n) = @ccall gc_safe=true lib.bench_repeat_on_thread(@cfunction(next, Int64, (Int64,))::Ptr{Cvoid}, n::Int64)::Int64

for work in (tagged, untagged, mixed, structs, callback, adopted)
    work(10)
    n = 5_000_000
    seconds = @elapsed println(work(n))
    println(stderr, work, ": ", seconds * 1e9 / n)
end
