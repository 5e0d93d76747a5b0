# Sums of money, grouped and printed as a table.

using Printf
struct Money; cents::Int end
Base.:+(a::Money, b::Money) = Money(a.cents + b.cents)
Base.:-(a::Money, b::Money) = Money(a.cents - b.cents)
Base.isless(a::Money, b::Money) = a.cents < b.cents
Base.zero(::Type{Money}) = Money(0)
Base.broadcastable(m::Money) = Ref(m)
Base.parse(::Type{Money}, s) = Money(round(Int, 100parse(Float64, replace(s, "," => "", "\$" => ""))))
commas(n) = join(reverse(join.(reverse.(Iterators.partition(reverse(collect(string(n))), 3)))), ",")
Base.show(io::IO, m::Money) = @printf(io, "%s\$%s.%02d", m.cents < 0 ? "-" : "", commas(abs(m.cents) ÷ 100), abs(m.cents) % 100)
entries = [(day=3, cat=:food, amt=parse(Money, "\$12.50")), (day=1, cat=:rent, amt=parse(Money, "1,200")), (day=9, cat=:food, amt=Money(799))]
by = Dict{Symbol,Vector{Money}}()
for (; cat, amt) in entries; push!(get!(Vector{Money}, by, cat), amt) end
for k in sort!(collect(keys(by))); @printf("%-6s|%12s|%3d|%+.1f%%\n", k, sum(by[k]), length(by[k]), 12.345) end
display(entries)
println(sort(entries, by=e -> e.day)[1], [e.amt for e in entries] .> Money(1000), max(Money(1), Money(2)), clamp(Money(5), Money(1), Money(3)))
println(mergewith(+, Dict(:a => Money(1)), Dict(:a => Money(2))), map!(sort, values(by)) isa Any, sum(e.amt for e in entries if e.day > 1))
println(sortperm([3, 1, 2]; rev=true), partialsort([5, 3, 9], 1:2), issorted([1, 2]; rev=true), sort(["b", "A"]; by=lowercase), sort([1, 3]; order=Base.Order.Reverse))
println(sort(collect(Dict(:a => 2, :b => 1)), by=last), sort(keys(by) |> collect), sort(Set([3, 1]) |> collect), searchsorted([1, 2, 2], 2))
@printf("%5s|%-5s|%05d|%x|%o|%e|%10.3s|%c|%*d\n", "ab", :c, 42, 255, 8, 12345.678, "abcdef", 'z', 4, 7)

# prints: food  |      $20.49|  2|+12.3%
# prints: rent  |   $1,200.00|  1|+12.3%
# prints: 3-element Vector{@NamedTuple{day::Int64, cat::Symbol, amt::Money}}:
# prints:  (day = 3, cat = :food, amt = $12.50)
# prints:  (day = 1, cat = :rent, amt = $1,200.00)
# prints:  (day = 9, cat = :food, amt = $7.99)
# prints: (day = 1, cat = :rent, amt = $1,200.00)Bool[1, 1, 0]$0.02$0.03
# prints: Dict{Symbol, Money}(:a => $0.03)true$20.49
# prints: [1, 3, 2][3, 5]false["A", "b"][3, 1]
# prints: [:b => 1, :a => 2][:food, :rent][1, 3]2:3
# prints:    ab|c    |00042|ff|10|1.234568e+04|       abc|z|   7
