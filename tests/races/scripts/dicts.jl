# Tasks fill, empty, rehash and walk one table.
# expect: ok
# flags: -t 8
include("../racing.jl")

function race_on(table, key, value)
    race(
        i -> table[key(i % 700)] = value(i),
        i -> table[key(i % 13)] = value(i),
        i -> inspect(get!(() -> value(i), table, key(i % 300))),
        i -> (delete!(table, key(i % 500)); inspect(pop!(table, key(i % 17), nothing))),
        i -> i % 200 == 0 ? empty!(table) : i % 301 == 0 && table isa Dict ? sizehint!(table, i % 2000) : inspect(table[key(i % 13)]),
        i -> i % 64 == 0 ? foreach(inspect, table) : haskey(table, key(-i)),
        i -> i % 256 == 0 && (inspect(collect(keys(table))); foreach(inspect, copy(table)); filter!(_ -> rand(Bool), table)),
    )
    # Whatever the race has left, each operation on it ends.
    race(i -> i < 2000 && (haskey(table, key(-i)); table[key(i)] = value(i); delete!(table, key(i - 3))))
end

race_on(Dict{Int,Int}(), identity, identity)
race_on(Dict{String,Vector{Int}}(), i -> string(abs(i)), i -> [i])
race_on(Dict{Any,Any}(), i -> i % 2 == 0 ? i : string(abs(i)), i -> (i, string(i)))
race_on(Dict{Tuple{Int,String},Tuple{String,Int}}(), i -> (i, "1"), i -> (string(i), i))
race_on(IdDict{Any,Any}(), identity, string)

# Only insertions, which could fill every slot while the count says that there is room.
for _ in 1:5
    crowded = Set{Int}()
    race((i -> (push!(crowded, 8 * i + k); -i in crowded) for k in 1:4)...)
end
println("survived")  # prints: survived
