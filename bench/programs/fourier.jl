# A recursive fast Fourier transform, with its own complex type and strided slices.
struct Number2{T}
    re::T
    im::T
end
Base.:+(a::Number2, b::Number2) = Number2(a.re + b.re, a.im + b.im)
Base.:-(a::Number2, b::Number2) = Number2(a.re - b.re, a.im - b.im)
Base.:*(a::Number2, b::Number2) = Number2(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re)

function transform(x)
    n = length(x)
    n == 1 && return x
    even, odd = transform(x[1:2:end]), transform(x[2:2:end])
    turned = [Number2(cos(2pi * k / n), -sin(2pi * k / n)) * odd[k+1] for k in 0:n÷2-1]
    return [even .+ turned; even .- turned]
end

signal = [Number2(float(i * i % 17), 0.0) for i in 1:2^17]
println(round(Int, maximum(z -> hypot(z.re, z.im), transform(signal)[2:end])))
