# A ring buffer that is an AbstractVector.

mutable struct Ring{T} <: AbstractVector{T}
    data::Vector{T}
    head::Int
    len::Int
end
Ring{T}(n::Integer) where T = Ring{T}(Vector{T}(undef, n), 1, 0)
Base.size(r::Ring) = (r.len,)
Base.IndexStyle(::Type{<:Ring}) = IndexLinear()
Base.@propagate_inbounds function Base.getindex(r::Ring, i::Int)
    @boundscheck checkbounds(r, i)
    r.data[mod1(r.head + i - 1, length(r.data))]
end
Base.setindex!(r::Ring, x, i::Int) = (r.data[mod1(r.head + i - 1, length(r.data))] = x)
function Base.push!(r::Ring, x)
    if r.len == length(r.data)
        r.head = mod1(r.head + 1, r.len)
    else
        r.len += 1
    end
    r[end] = x
    r
end
r = Ring{Int}(4)
foreach(x -> push!(r, x^2 % 11), 1:7)
println(r, sum(r), r[2:3], reverse(r), r .+ 1, maximum(r), 5 in r, findfirst(isodd, r))
display(r)
sort!(r); println(r, collect(r), map(string, r), filter(iseven, r), r == [3, 3, 5, 5], unique(r))
push!(r, 1, 2); println(r, eltype(r), ndims(typeof(r)), first(r, 2), vcat(r, r), r[r .> 2])
try r[9] catch e; println(sprint(showerror, e)) end
println(hash(r) == hash(collect(r)), Tuple(r), Set(r) == Set([5, 1, 2]), cumsum(r), extrema(r))
println(collect(pairs(r)), isempty(r), copy(r), sortperm(r))

# prints: [5, 3, 3, 5]16[3, 3][5, 3, 3, 5][6, 4, 4, 6]5true1
# prints: 4-element Ring{Int64}:
# prints:  5
# prints:  3
# prints:  3
# prints:  5
# prints: [3, 3, 5, 5][3, 3, 5, 5]["3", "3", "5", "5"]Int64[]true[3, 5]
# prints: [5, 5, 1, 2]Int641[5, 5][5, 5, 1, 2, 5, 5, 1, 2][5, 5]
# prints: BoundsError: attempt to access 4-element Ring{Int64} at index [9]
# prints: true(5, 5, 1, 2)true[5, 10, 11, 13](1, 5)
# prints: [1 => 5, 2 => 5, 3 => 1, 4 => 2]false[5, 5, 1, 2][3, 4, 1, 2]
