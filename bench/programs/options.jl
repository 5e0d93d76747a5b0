# Prices American options on a binomial tree.
function price(; spot=100.0, strike, rate=0.05, volatility=0.2, steps=600)
    up = exp(volatility * sqrt(1 / steps))
    growth = exp(rate / steps)
    chance = (growth - 1 / up) / (up - 1 / up)
    spots = [spot * exp((2i - steps) * log(up)) for i in 0:steps]
    worth = max.(strike .- spots, 0.0)
    for step in steps:-1:1, i in 1:step
        spots[i] *= up
        held = (chance * worth[i+1] + (1 - chance) * worth[i]) / growth
        worth[i] = max(held, strike - spots[i])
    end
    return worth[1]
end
println(round(Int, 100 * sum(price(; strike) for strike in 70:130)))
