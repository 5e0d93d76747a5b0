# A number type of the program's own, with an inner constructor, promotion and generic code.
struct Fraction <: Real
    above::Int
    below::Int
    Fraction(above, below=1) = (shared = gcd(above, below); new(above ÷ shared, below ÷ shared))
end
Base.convert(::Type{Fraction}, n::Integer) = Fraction(n, 1)
Base.promote_rule(::Type{Fraction}, ::Type{<:Integer}) = Fraction
Base.:+(a::Fraction, b::Fraction) = Fraction(a.above * b.below + b.above * a.below, a.below * b.below)
Base.:*(a::Fraction, b::Fraction) = Fraction(a.above * b.above, a.below * b.below)

horner(coefficients, x) = foldl((total, c) -> total * x + c, coefficients; init=0)
println(sum(horner([3, 1, 4, 1, 5], Fraction(p, q)).below % 10 for p in 1:400 for q in 1:400))
