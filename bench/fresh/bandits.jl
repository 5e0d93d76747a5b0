# The winnings of three policies that choose among slot machines of unknown odds.
seed = 2718
function uniform()
    global seed = seed * 16807 % 2147483647
    return seed / 2147483647
end

greedy(epsilon) = function (wins, pulls, t)
    uniform() < epsilon && return floor(Int, uniform() * length(wins)) + 1
    return argmax(a -> wins[a] / pulls[a], eachindex(wins))
end

optimist(boldness) = function (wins, pulls, t)
    bonus = boldness * sqrt(sqrt(t))
    return argmax(a -> wins[a] / pulls[a] + bonus / sqrt(pulls[a]), eachindex(wins))
end

function gamble(policy, odds, turns)
    wins, pulls = ones(Int, length(odds)), ones(Int, length(odds))
    for t in 1:turns
        arm = policy(wins, pulls, t)
        pulls[arm] += 1
        if uniform() < odds[arm]
            wins[arm] += 1
        end
    end
    return sum(wins) - length(odds)
end

casinos = [[uniform() for _ in 1:10] for _ in 1:150]
policies = [greedy(0.1), greedy(0.01), optimist(0.2)]
println(join([sum(gamble(p, odds, 2000) for odds in casinos) for p in policies], " "))
