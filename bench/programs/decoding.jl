# The likeliest hidden states behind a signal, by Viterbi's method.
function likeliest(signal, moves, emits)
    scores, trail = zeros(length(moves)), Vector{Int}[]
    for symbol in signal
        best = [findmax(from -> scores[from] + moves[from][to], eachindex(moves)) for to in eachindex(moves)]
        scores = [score + emits[to][symbol] for (to, (score, _)) in enumerate(best)]
        push!(trail, last.(best))
    end
    state, total = argmax(scores), 0
    for back in reverse(trail)
        total += state
        state = back[state]
    end
    return total
end

moves = [[-((i * 7 + j * j * 3) % 11) / 4 for j in 1:16] for i in 1:16]
emits = [[-((i * i + k * 5) % 13) / 4 for k in 1:6] for i in 1:16]
println(likeliest([i * i % 97 % 6 + 1 for i in 1:50_000], moves, emits))
