# Tasks grow, shrink, shift, copy and sort one vector, for each way in which elements are stored.
# expect: ok
# flags: -t 8
include("../racing.jl")

function race_on(v, make)
    race(
        i -> (push!(v, make(i)); length(v) > 300 && empty!(v)),
        i -> (push!(v, make(i), make(i)); inspect(pop!(v)); length(v) > 300 && resize!(v, 9)),
        i -> (pushfirst!(v, make(i)); inspect(popfirst!(v))),
        i -> i % 8 == 0 ? resize!(v, i % 100) : i % 50 == 1 ? sizehint!(v, i % 3000) : inspect(v[end]),
        i -> (insert!(v, 1 + i % 5, make(i)); deleteat!(v, 1 + i % 7); v[1+i%9] = make(i)),
        i -> i % 16 == 0 ? foreach(inspect, v) : (v[1], v[end]) = (v[end], v[1]),
    )
    race(
        i -> (push!(v, make(i)); length(v) > 40 && resize!(v, 3)),
        i -> i % 4 == 0 && (length(v) < 40 ? append!(v, v) : empty!(v)),
        i -> i % 8 == 0 && (reverse!(v); copyto!(v, 2, v, 1, length(v) - 1); fill!(v, make(i))),
        i -> i % 16 == 0 && (eltype(v) <: Union{Int,String} ? sort!(v) : sort!(v; by=hash); filter!(x -> rand(Bool), v); splice!(v, 1:2)),
        i -> i % 16 == 0 && (inspect(copy(v)); inspect(v[2:end]); inspect([x for x in v]); inspect(vcat(v, v))),
        i -> i % 16 == 0 && eltype(v) <: Union{Int,String} && (inspect(replace(join(v, ", "), (',', ' ', '-', '\0') => "")); inspect(Int(make(i) in v))),
    )
end

race_on(Int[], i -> i)
race_on(String[], string)
race_on(Any[], i -> i % 2 == 0 ? string(i) : [i])
race_on(Tuple{Int,String,Float64,Vector{Int}}[], i -> (i, string(i), 0.5, [i]))
race_on(Union{Int,Nothing,String}[], i -> (i, nothing, string(i))[1+i%3])
println("survived")  # prints: survived
