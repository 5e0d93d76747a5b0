# Stable marriages, by Gale and Shapley's proposals.
function proposals(n, seed)
    taste(a, b) = (a * 7919 + b * b * seed) % 101 * n + b
    wishes = [sort(1:n; by=b -> taste(a, b)) for a in 1:n]
    partner, asked, free, count = zeros(Int, n), zeros(Int, n), collect(1:n), 0
    while !isempty(free)
        suitor = pop!(free)
        wanted = wishes[suitor][asked[suitor] += 1]
        rival = partner[wanted]
        count += 1
        if rival == 0 || taste(wanted + n, suitor) < taste(wanted + n, rival)
            partner[wanted] = suitor
            rival == 0 || push!(free, rival)
        else
            push!(free, suitor)
        end
    end
    return count
end
println(sum(proposals(150, seed) for seed in 1:15))
