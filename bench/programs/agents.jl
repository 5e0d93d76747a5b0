# A market of agents of several kinds, with enums, abstract fields and a queue of orders.
@enum Side buy sell
abstract type Agent end
mutable struct Saver <: Agent
    cash::Real
end
mutable struct Trader <: Agent
    cash::Real
    mood::Int
end

decide(saver::Saver, price) = price < 100 ? buy : sell
decide(trader::Trader, price) = (trader.mood = (trader.mood * 31 + 7) % 101) < 50 ? buy : sell

function trade(agents, days)
    price, orders = 100, Tuple{Agent,Side}[]
    for _ in 1:days
        foreach(agent -> push!(orders, (agent, decide(agent, price))), agents)
        while !isempty(orders)
            agent, side = popfirst!(orders)
            agent.cash += side == buy ? -price : price
            price += side == buy ? 1 : -1
        end
    end
    return sum(agent.cash for agent in agents)
end
println(trade([i % 3 == 0 ? Saver(0) : Trader(0, i) for i in 1:300], 8000))
