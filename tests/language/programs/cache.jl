# A cache that is an AbstractDict, and forgets its oldest entry.

mutable struct LRU{K,V} <: AbstractDict{K,V}
    order::Vector{K}
    store::Dict{K,V}
    capacity::Int
end
LRU{K,V}(; capacity=3) where {K,V} = LRU{K,V}(K[], Dict{K,V}(), capacity)
Base.length(c::LRU) = length(c.order)
function Base.iterate(c::LRU, i=1)
    i > length(c) && return nothing
    k = c.order[i]
    (k => c.store[k], i + 1)
end
Base.get(c::LRU, k, default) = get(c.store, k, default)
function Base.setindex!(c::LRU, v, k)
    filter!(!=(k), c.order); push!(c.order, k); c.store[k] = v
    length(c) > c.capacity && delete!(c.store, popfirst!(c.order))
    c
end
Base.delete!(c::LRU, k) = (filter!(!=(k), c.order); delete!(c.store, k); c)
c = LRU{String,Int}(capacity=2)
for (i, w) in enumerate(split("a b c b"))
    c[w] = i
end
println(c, c["b"], haskey(c, "a"), collect(keys(c)), sum(values(c)), keytype(c), ("c" => 3) in c)
display(c)
println(get!(c, "z", 26), get!(() -> 1, c, "z"), Dict(c) == c, isempty(c))
try c["nope"] catch e; showerror(stdout, e); println() end
println(sort(collect(merge(c, Dict("q" => 1)))), count(p -> p.second > 5, c), findfirst(==(26), c), findmax(c))
filter!(p -> p.second > 5, c); println(c)

# prints: LRU("c" => 3, "b" => 4)4false["c", "b"]7Stringtrue
# prints: LRU{String, Int64} with 2 entries:
# prints:   "c" => 3
# prints:   "b" => 4
# prints: 2626truefalse
# prints: KeyError: key "nope" not found
# prints: ["b" => 4, "q" => 1, "z" => 26]1z(26, "z")
# prints: LRU("z" => 26)
