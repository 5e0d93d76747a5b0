# Groups and ranks records that are named tuples, with `filter`, `map` and `mergewith`.
sales = [(shop="shop$(i % 30)", month=i % 12 + 1, amount=i * i % 997) for i in 1:60_000]

function by_shop(rows)
    totals = Dict{String,Int}()
    for (; shop, amount) in rows
        totals[shop] = get(totals, shop, 0) + amount
    end
    return totals
end

best = map(1:60) do limit
    months = [by_shop(filter(row -> row.month == m && row.amount > limit, sales)) for m in 1:12]
    maximum(values(mergewith(+, months...)))
end
println(sum(best))
