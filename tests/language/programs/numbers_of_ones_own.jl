# Quantities with units, and dual numbers that differentiate.

struct Quantity{U} <: Real
    value::Float64
end
const Meters = Quantity{:m}
const Seconds = Quantity{:s}
Base.show(io::IO, q::Quantity{U}) where U = print(io, q.value, " ", U)
Base.:+(a::Quantity{U}, b::Quantity{U}) where U = Quantity{U}(a.value + b.value)
Base.:-(a::Quantity{U}) where U = Quantity{U}(-a.value)
Base.:*(a::Quantity{U}, k::Int) where U = Quantity{U}(a.value * k)
Base.:<(a::Quantity{U}, b::Quantity{U}) where U = a.value < b.value
Base.zero(::Type{Quantity{U}}) where U = Quantity{U}(0.0)
Base.:/(a::Quantity{A}, b::Quantity{B}) where {A,B} = Quantity{Symbol(A, "/", B)}(a.value / b.value)
d = [Meters(3.0), Meters(1.0), Meters(2.5)]
println(sum(d), " ", maximum(d), " ", sum(Meters[]), " ", sort(d))
println(d[1] / Seconds(2.0), " ", cumsum(d), " ", d .* 2)
struct Dual <: Number
    v::Float64
    d::Float64
end
Dual(x::Real) = Dual(x, 0)
Base.convert(::Type{Dual}, x::Real) = Dual(x)
Base.promote_rule(::Type{Dual}, ::Type{<:Real}) = Dual
import Base: +, -, *, /, sin, exp
+(a::Dual, b::Dual) = Dual(a.v + b.v, a.d + b.d)
-(a::Dual, b::Dual) = Dual(a.v - b.v, a.d - b.d)
*(a::Dual, b::Dual) = Dual(a.v * b.v, a.d * b.v + a.v * b.d)
/(a::Dual, b::Dual) = Dual(a.v / b.v, (a.d * b.v - a.v * b.d) / b.v^2)
derivative(f, x) = f(Dual(x, 1)).d
println(derivative(x -> 3x^2 + 2x + 1 / x, 2.0), " ", derivative(x -> x^5, 2), " ", one(Dual), zero(Dual(1, 2)))
println(derivative(x -> evalpoly(x, (1, 2, 3)), 1.0), " ", prod([Dual(1, 1), Dual(2, 1)]), inv(Dual(2, 1)), abs2(3))
println(Dual(1, 0) == 1, [Dual(1, 2), 3], muladd(Dual(1, 1), 2, 3))

# prints: 6.5 m 3.0 m 0.0 m Quantity{:m}[1.0 m, 2.5 m, 3.0 m]
# prints: 1.5 m/s Quantity{:m}[3.0 m, 4.0 m, 6.5 m] Quantity{:m}[6.0 m, 2.0 m, 5.0 m]
# prints: 13.75 80.0 Dual(1.0, 0.0)Dual(0.0, 0.0)
# prints: 8.0 Dual(2.0, 3.0)Dual(0.5, -0.25)9
# prints: trueDual[Dual(1.0, 2.0), Dual(3.0, 0.0)]Dual(5.0, 2.0)
