# Vectors with operators, a leapfrog integrator, root finding, quadrature and dual numbers.
using Printf
import Base: +, -, *, /

struct Vec{T<:Real}
    x::T
    y::T
end
Vec(x::Real, y::Real) = Vec(promote(x, y)...)
+(a::Vec, b::Vec) = Vec(a.x + b.x, a.y + b.y)
-(a::Vec, b::Vec) = Vec(a.x - b.x, a.y - b.y)
*(k::Real, v::Vec) = Vec(k * v.x, k * v.y)
/(v::Vec, k::Real) = inv(k) * v
Base.zero(::Type{Vec{T}}) where {T} = Vec(zero(T), zero(T))
⋅(a::Vec, b::Vec) = a.x * b.x + a.y * b.y
norm(v::Vec) = √(v ⋅ v)

mutable struct Body
    mass::Float64
    position::Vec{Float64}
    velocity::Vec{Float64}
end

pull(a, b) = (r = b.position - a.position; b.mass * r / norm(r)^3)

function advance!(bodies, Δt)
    for body in bodies
        body.velocity += Δt * sum(pull(body, other) for other in bodies if other !== body)
    end
    for body in bodies
        body.position += Δt * body.velocity
    end
end

function energy(bodies)
    kinetic = sum(b -> 0.5b.mass * (b.velocity ⋅ b.velocity), bodies)
    n = length(bodies)
    kinetic - sum(bodies[i].mass * bodies[j].mass / norm(bodies[i].position - bodies[j].position) for i in 1:n for j in i+1:n)
end

bodies = [Body(100, Vec(0.0, 0), Vec(0, -0.1)), Body(1, Vec(1.0, 0), Vec(0, 10.0)), Body(0.1, Vec(-4.0, 0), Vec(0, -5.0))]
for t in 0:0.001:1
    isinteger(4t) && @printf("t=%.2f  E=%9.4f  x=%7.4f\n", t, energy(bodies), bodies[2].position.x)
    advance!(bodies, 0.001)
end
println(Vec(1, 2) + Vec(0.5f0, 1), " ", sum([Vec(1, 2), Vec(3, 4)]), " ", zeros(Vec{Int}, 1))

struct Dual <: Number
    value::Float64
    slope::Float64
end
Base.convert(::Type{Dual}, x::Real) = Dual(x, 0)
Base.promote_rule(::Type{Dual}, ::Type{<:Real}) = Dual
+(a::Dual, b::Dual) = Dual(a.value + b.value, a.slope + b.slope)
-(a::Dual, b::Dual) = Dual(a.value - b.value, a.slope - b.slope)
*(a::Dual, b::Dual) = Dual(a.value * b.value, a.value * b.slope + a.slope * b.value)
Base.cos(a::Dual) = Dual(cos(a.value), -sin(a.value) * a.slope)

function newton(f, x; tolerance=1e-12, limit=50)
    for steps in 1:limit
        y = f(Dual(x, 1))
        abs(y.value) < tolerance && return (root=round(x; digits=10), steps)
        x -= y.value / y.slope
    end
    error("no convergence")
end
println(newton(x -> x^2 - 2, 1.0))
println(newton(x -> cos(x) - x, 1))
println(newton(x -> x^5 - 3x + 1, 0))

function simpson(f, a, b, n=100)
    xs = range(a, b; length=n + 1)
    weights = [i in (0, n) ? 1 : isodd(i) ? 4 : 2 for i in 0:n]
    step(xs) / 3 * sum(weights .* f.(xs))
end
println(round(simpson(sin, 0, π), sigdigits=8), " ", simpson(x -> exp(-x^2), -6, 6) ≈ √π)

# prints: t=0.00  E= -50.7700  x= 1.0000
# prints: t=0.25  E= -50.7627  x=-0.7984
# prints: t=0.50  E= -50.7728  x= 0.2332
# prints: t=0.75  E= -50.7639  x= 0.3994
# prints: t=1.00  E= -50.7676  x=-0.8881
# prints: Vec{Float32}(1.5f0, 3.0f0) Vec{Int64}(4, 6) Vec{Int64}[Vec{Int64}(0, 0)]
# prints: (root = 1.4142135624, steps = 6)
# prints: (root = 0.7390851332, steps = 5)
# prints: (root = 0.3347341419, steps = 4)
# prints: 2.0 true
