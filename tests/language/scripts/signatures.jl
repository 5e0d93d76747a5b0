# Which method a call finds. A variable that bounds another need not be concrete.
h(x::T, y::S) where {T<:Real, S<:T} = "sub"
h(x, y) = "other"
g(x::T, y::S) where {T, S<:T} = (T, S)
k(x::Vector{T}, y::S) where {T, S<:T} = (T, S)
k(x, y) = "other"
m(y::S, x::Vector{T}) where {T, S<:T} = (T, S)
m(x, y) = "other"
n(x::S) where {T<:Real, S<:T} = S
p(x::T, y::T, z::S) where {T, S<:T} = 1
p(x, y, z) = 2
q(x::T, y::Vector{S}) where {T, S<:T} = 1
q(x, y) = 2
r(x::S) where {T,S<:Tuple{T,T}} = 1
r(x) = 2

println((h(1, 1.0), h(1, 2), h(1, "a"), g(1, 2)))
println((k([1], 2), k([1], 2.0), k(Real[1], 2.0), m(1.0, [1])))
println((m(1, Real[1]), n(1), p(1,1,1), p(1,1,1.0)))
println((p(1,1.0,1), q(1,[1]), q(1,[1.0]), q(1,Real[1])))
println((r((1, 2.0)), r((1, 2))))

# A vector of the program's own takes any integer as an index.
struct Wrapped <: AbstractVector{Int}
    items::Vector{Int}
end
Base.size(v::Wrapped) = size(v.items)
Base.getindex(v::Wrapped, i::Int) = v.items[i]
Base.setindex!(v::Wrapped, x, i::Int) = (v.items[i] = x)
wrapped = Wrapped([1, 2])
wrapped[0x01] = 5
println(wrapped[UInt(1)], wrapped[Int32(2)])

# prints: ("sub", "sub", "other", (Int64, Int64))
# prints: ((Int64, Int64), "other", (Real, Float64), "other")
# prints: ((Real, Int64), Int64, 1, 2)
# prints: (2, 1, 1, 1)
# prints: (2, 1)
# prints: 52
