# The cheapest sequence of hidden states that explains a series of observations.
const state = Ref(99)
draw(n) = (state[] = state[] * 48271 % 2147483647) % n + 1
costs(rows, columns) = [[draw(100) for _ in 1:columns] for _ in 1:rows]

function viterbi(move, emit, observed)
    n = length(move)
    score = [emit[s][observed[1]] for s in 1:n]
    back = Vector{Int}[]
    for t in 2:length(observed)
        fresh, from = zeros(Int, n), zeros(Int, n)
        for s in 1:n
            best = typemax(Int)
            for p in 1:n
                cost = score[p] + move[p][s]
                if cost < best
                    best = cost
                    from[s] = p
                end
            end
            fresh[s] = best + emit[s][observed[t]]
        end
        push!(back, from)
        score = fresh
    end
    path = [argmin(score)]
    for from in reverse(back)
        push!(path, from[path[end]])
    end
    return minimum(score), reverse!(path)
end

move, emit = costs(24, 24), costs(24, 10)
cost, path = viterbi(move, emit, [draw(10) for _ in 1:40000])
println(cost, " ", sum(path), " ", path[1])
