# PageRank, over a dictionary from each page's name to those that it links to.
function ranks(links; damping=0.85, rounds=60)
    rank = Dict(page => 1 / length(links) for page in keys(links))
    for _ in 1:rounds
        next = Dict(page => (1 - damping) / length(links) for page in keys(links))
        for (page, targets) in links, target in targets
            next[target] += damping * rank[page] / length(targets)
        end
        rank = next
    end
    return rank
end

links = Dict("page$i" => ["page$(i * k * k % 5000 + 1)" for k in 1:i%9+1] for i in 1:5000)
println(floor(Int, 1e6 * maximum(values(ranks(links)))))
