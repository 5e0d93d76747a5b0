# Things that people write without a second thought.
x = 10
for i in 1:3
    local y = i * x
    print(y, ' ')
end
println()
name, age = "Zoë", 31
println("$name is $(age + 1) next year; $(uppercase(name)[1:2]) \$5 $(age > 30 ? "old" : "young")")
s = """
    a
      b "q" $(x)\
    c
    """
print(s)
a = b = c = []
push!(a, 1); println(b, a === c)
f(x; y=2, z=y^2) = x + y + z
opts = (y=1,); d = Dict(:z => 0)
println(f(1; opts...), f(1; d...), f(1; opts..., d...))
g = x -> y -> x + y
println(g(1)(2), (x -> x^2)(3), map(((a, b),) -> a * b, [(1, 2)]), (() -> 1)())
function outer()
    acc = Int[]
    add!(x) = push!(acc, x)
    add!(x, y) = (add!(x); add!(y))
    add!(1, 2)
    even(n) = n == 0 || odd(n - 1)
    odd(n) = n != 0 && even(n - 1)
    acc, even(10)
end
println(outer())
t = (1, (2, 3), [4]); (p, (q, r), (u,)) = t; println(p + q + r + u)
v = collect(1:10)
println(v[2:2:end], v[end:-3:1], v[v .% 3 .== 0], v[end÷2], sum(v[i] for i in eachindex(v) if isodd(i)))
w = @. 2v^2 + 1; println(w[1:3], (@. sqrt(abs(-v)))[4], v .|> (x -> x + 1) |> maximum)
println(1:3 |> collect, 2 in 1:3 && "yes", 1 < x <= 10, !(x in (1, 2)), x ∈ [10], x ≠ 3, 5 ÷ 2, 2x^2, 1 / 2x, -x^2, (x)x, 1e3x)
i = 0
while (global i += 1) < 3 end
println(i)
r = try parse(Int, "x") catch; -1 finally print("f ") end
println(r)
struct Stack{T} items::Vector{T}; Stack{T}() where T = new{T}(T[]) end
Stack() = Stack{Any}()
println(Stack{Int}(), Stack(), typeof(Stack()) <: Stack)
const Pt = NTuple{2,Float64}; const Maybe{T} = Union{T,Nothing}
h(p::Pt, m::Maybe{Int}=nothing)::String = "$(p) $(something(m, 0))"
println(h((1.0, 2.0)), h((0.0, 0.0), 3), Pt, Maybe{Int})
println(typeof(1 / 1), typeof(2^0.5), typeof('a'), typeof("a"), typeof(1:2), typeof([1.0]), typeof((1, "a")), typeof(nothing), typeof(:a), typeof(Dict(1 => [2])), typeof(println), typeof(1 => 2), typeof(Set([1])))
@show x v[1:2] name f(1) x + 1 (1, 2) "s" -x v[end] d[:z] !true x == 10
@assert x == 10 "msg"
println(repeat("=", 10), "\n", "-"^10, "\n", rpad("a", 5, "·"), "|", lpad(3.14159, 10), "|", string(42, pad=6), "|", round(100 * 2 / 3, digits=1), "%")
println(any(isuppercase, name), count(c -> c in "aeiou", "education"), reverse(name), name[end], length(name), ncodeunits(name), codepoint(name[end]), collect(enumerate(name)))
for (i, (k, val)) in enumerate(sort(collect(Dict("b" => 2, "a" => 1)))) println("$i. $k => $val") end
for i = 1:2, j = 1:2 i == j && continue; print((i, j)) end; println()
nested = [[i * j for j in 1:i] for i in 1:3]; println(nested, length.(nested), sum(sum, nested), reduce(vcat, nested), last.(nested), map(maximum, nested), [x for row in nested for x in row if x > 2])
println(isa(1, Number), 1 isa AbstractFloat, Int <: Integer <: Real, eltype(nested), supertype(Int), promote(1, 2.0), convert(Float32, 1), float(3), Int(2.0), Bool(0), Char(97), Int('a'), string(1, base=2), parse(Int, "101", base=2))
println(maximum(abs, [-3, 2]), divrem(7, 2), 7 % -2, round(Int, 2.5), floor(-0.5), ceil(Int, 0.1), abs2(3), sqrt(16), 2^-1.0, exp(0), π, ℯ, Inf > 1e308, NaN == NaN, typemax(Int), eps(), 0.1 + 0.2 == 0.3, 1_000, 0b101, 0o17, 0xff, 1.5e3, 5f-1)
function kw(a, b=2, args...; c=3, kws...); (a, b, args, c, Tuple(kws)) end
println(kw(1), kw(1, 2, 3, 4; c=0, d=5))
let a = 1, b = 2; a, b = b, a + b; println(a, b) end
println(begin 1; 2 end, if x > 5 "big" else "small" end, (x > 5) * 3, x > 5 ? :y : :n)
println(nothing, " ", [nothing], " ", something(nothing, 1), " ", isnothing(findfirst(==(0), v)), " ", repr(nothing), " ", (nothing,))
ex = ArgumentError("boom"); println(ex, ex.msg, typeof(ex), ex isa Exception)
try throw(DomainError(-1, "neg")) catch e; println(e); println(e.val, e.msg); showerror(stdout, e); println() end
try [1][2] catch e; println(e); showerror(stdout, e); println() end
try Dict(1 => 2)[5] catch e; println("Error: $e") end
try Int(3.5) catch e; println(e) end
try div(1, 0) catch e; println(e) end
try error("code ", 3) catch e; println(e); println(e.msg) end
try undefined_thing catch e; println(typeof(e)) end
try f("a") catch e; println(typeof(e), e.f) end
try parse(Int, "x") catch e; println(e) end
try parse(Float64, "x") catch e; println(e) end
try sqrt(-1.0) catch e; println(typeof(e), e.val) end
try pop!(Int[]) catch e; println(e) end
try "é"[2] catch e; println(e) end
try convert(Int, "a") catch e; println(typeof(e)) end
try (1,).x catch e; println(e) end
try x::String catch e; println(e) end
try @assert x < 0 catch e; println(e) end
try first(()) catch e; println(typeof(e)) end
try nothing[1] catch e; println(typeof(e)) end
try [1,2][[3]] catch e; println(e) end

# prints: 10 20 30 
# prints: Zoë is 32 next year; ZO $5 old
# prints: a
# prints:   b "q" 10c
# prints: Any[1]true
# prints: 332
# prints: 39[2]1
# prints: ([1, 2], true)
# prints: 10
# prints: [2, 4, 6, 8, 10][10, 7, 4, 1][3, 6, 9]525
# prints: [3, 9, 19]2.011
# prints: [1, 2, 3]yestruetruetruetrue22000.05-10010010000.0
# prints: 3
# prints: f -1
# prints: Stack{Int64}(Int64[])Stack{Any}(Any[])true
# prints: (1.0, 2.0) 0(0.0, 0.0) 3Tuple{Float64, Float64}Union{Nothing, Int64}
# prints: Float64Float64CharStringUnitRange{Int64}Vector{Float64}Tuple{Int64, String}NothingSymbolDict{Int64, Vector{Int64}}typeof(println)Pair{Int64, Int64}Set{Int64}
# prints: x = 10
# prints: v[1:2] = [1, 2]
# prints: name = "Zoë"
# prints: f(1) = 7
# prints: x + 1 = 11
# prints: (1, 2) = (1, 2)
# prints: "s" = "s"
# prints: -x = -10
# prints: v[end] = 10
# prints: d[:z] = 0
# prints: !true = false
# prints: x == 10 = true
# prints: ==========
# prints: ----------
# prints: a····|   3.14159|000042|66.7%
# prints: true5ëoZë34235[(1, 'Z'), (2, 'o'), (3, 'ë')]
# prints: 1. a => 1
# prints: 2. b => 2
# prints: (1, 2)(2, 1)
# prints: [[1], [2, 4], [3, 6, 9]][1, 2, 3]25[1, 2, 4, 3, 6, 9][1, 4, 9][1, 4, 9][4, 3, 6, 9]
# prints: truefalsetrueVector{Int64}Signed(1.0, 2.0)1.03.02falsea9715
# prints: 3(3, 1)12-1.0194.00.51.0πℯtruefalse92233720368547758072.220446049250313e-16false10005152551500.00.5
# prints: (1, 2, (), 3, ())(1, 2, (3, 4), 0, (:d => 5,))
# prints: 23
# prints: 2big3y
# prints: nothing [nothing] 1 true nothing (nothing,)
# prints: ArgumentError("boom")boomArgumentErrortrue
# prints: DomainError(-1, "neg")
# prints: -1neg
# prints: DomainError with -1:
# prints: neg
# prints: BoundsError([1], (2,))
# prints: BoundsError: attempt to access 1-element Vector{Int64} at index [2]
# prints: Error: KeyError(5)
# prints: InexactError(:Int64, (Int64, 3.5))
# prints: DivideError()
# prints: ErrorException("code 3")
# prints: code 3
# prints: UndefVarError
# prints: MethodError+
# prints: ArgumentError("invalid base 10 digit 'x' in \"x\"")
# prints: ArgumentError("cannot parse \"x\" as Float64")
# prints: DomainError-1.0
# prints: ArgumentError("array must be non-empty")
# prints: StringIndexError("é", 2)
# prints: MethodError
# prints: FieldError(Tuple{Int64}, :x)
# prints: TypeError(:typeassert, "", String, 10)
# prints: AssertionError("x < 0")
# prints: ArgumentError
# prints: MethodError
# prints: BoundsError([1, 2], ([3],))
