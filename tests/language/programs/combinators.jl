# Functions that make functions.

compose(fs...) = foldr(∘, fs; init=identity)
curry(f) = a -> b -> f(a, b)
function memoize(f)
    cache = Dict{Tuple,Any}()
    (args...; kw...) -> get!(() -> f(args...; kw...), cache, (args, values(kw)))
end
struct Poly{T}; c::Vector{T} end
(p::Poly)(x) = evalpoly(x, p.c)
println(compose(string, abs, curry(-)(1))(5), memoize(round)(2.567; digits=1), Poly([1, 2]).(0:2), (sqrt ∘ +)(9, 16), map(Base.Fix1(*, 2), (1, 2)), 1:3 .|> (x -> x^2) |> sum)
println(map(splat(+), zip(1:2, 3:4)), filter(!isempty ∘ strip, [" ", "a"]), [1, 2, 3] |> filter(isodd), (uppercase ∘ first).(["ab"]), reduce(.+, [[1, 2], [3, 4]]))

# prints: 42.6[1, 3, 5]5.0(2, 4)14
# prints: [4, 6]["a"][1, 3]['A'][4, 6]
