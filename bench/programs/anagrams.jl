# Groups words by their sorted letters, with sets and sorting by a key.
word(i) = join('a' + (i * p + i ÷ p) % 9 for p in (3, 7, 11, 13, 17, 19))

groups = Dict{String,Set{String}}()
for i in 1:200_000
    w = word(i)
    push!(get!(groups, String(sort(collect(w))), Set{String}()), w)
end
ranking = sort(collect(groups); by=entry -> (-length(entry.second), entry.first))
println(length(groups), " ", ranking[1].first, " ", length(ranking[1].second))
