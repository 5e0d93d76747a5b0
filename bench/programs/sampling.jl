# A random walk with a histogram, in one long loop over untyped state.
function main()
    state = Dict{Symbol,Any}(:seed => 1, :place => 0.0, :steps => 0)
    counts = zeros(Int, 20)
    while state[:steps] < 2_000_000
        state[:seed] = state[:seed] * 16807 % 2147483647
        state[:place] = 0.9 * state[:place] + state[:seed] / 2147483647
        counts[clamp(ceil(Int, 2 * state[:place]), 1, 20)] += 1
        state[:steps] += 1
    end
    println(maximum(counts))
end
main()
