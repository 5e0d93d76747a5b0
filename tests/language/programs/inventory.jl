# Stock figures and simple statistics.
using Printf
struct Item
    name::String
    price::Float64
    qty::Int
    tags::Set{Symbol}
end
Item(name, price; qty=1, tags=Symbol[]) = Item(name, price, qty, Set(tags))
items = [Item("bolt", 0.25, qty=400, tags=[:metal]), Item("nut", 0.1; qty=950, tags=(:metal,)), Item("plank", 12), Item("glue", 4.99, qty=12)]
total(i::Item) = i.price * i.qty
println("total: ", round(sum(total, items), digits=2))
for (rank, it) in enumerate(sort(items, by=total, rev=true))
    @printf("%d) %-8s %8.2f %s\n", rank, it.name, total(it), isempty(it.tags) ? "" : join(it.tags, ","))
end
mean(xs) = sum(xs) / length(xs)
function median(xs)
    s = sort(xs); n = length(s)
    isodd(n) ? float(s[(n+1)÷2]) : (s[n÷2] + s[n÷2+1]) / 2
end
variance(xs; corrected::Bool=true) = (m = mean(xs); sum(abs2(x - m) for x in xs) / (length(xs) - corrected))
data = getfield.(items, :qty)
@show mean(data) median(data) sqrt(variance(data))
println(map(i -> i.name, filter(i -> :metal in i.tags, items)))
groups = Dict{Bool,Vector{String}}()
for i in items push!(get!(groups, i.price > 1) do; String[] end, i.name) end
println(groups[true], groups[false])
moving(xs, k) = [mean(xs[i-k+1:i]) for i in k:lastindex(xs)]
println(moving(data, 2), cumsum(data) ./ (1:4))
println(items[1])
println(extrema(i.price for i in items), findmax(total.(items)), mapreduce(total, max, items))
hist = zeros(Int, 5)
for x in data; hist[clamp(ceil(Int, x / 200), 1, 5)] += 1; end
println(hist, " ", join(("*"^n for n in hist), "|"))
println(sortperm(data, rev=true), invperm(sortperm(data)), data[sortperm(getproperty.(items, :name))])
nt = (; total = sum(data), n = length(data)); (; total2, n) = merge(nt, (total2 = 3,))
println(nt, " ", total2 + n, " ", 1_000_000 * 3.5, " ", 10^18, " ", 1e3 |> Int)
commas(n) = join(reverse(join.(reverse.(Iterators.partition(reverse(collect(string(n))), 3)))), ",")
println(commas(1234567))

# prints: total: 266.88
# prints: 1) bolt       100.00 metal
# prints: 2) nut         95.00 metal
# prints: 3) glue        59.88 
# prints: 4) plank       12.00 
# prints: mean(data) = 340.75
# prints: median(data) = 206.0
# prints: sqrt(variance(data)) = 446.5432976393965
# prints: ["bolt", "nut"]
# prints: ["plank", "glue"]["bolt", "nut"]
# prints: [675.0, 475.5, 6.5][400.0, 675.0, 450.3333333333333, 340.75]
# prints: Item("bolt", 0.25, 400, Set([:metal]))
# prints: (0.1, 12.0)(100.0, 1)100.0
# prints: [2, 1, 0, 0, 1] **|*|||*
# prints: [2, 1, 4, 3][3, 4, 1, 2][400, 12, 950, 1]
# prints: (total = 1363, n = 4) 7 3.5e6 1000000000000000000 1000
# prints: 1,234,567
