# Shuffles and deals cards, and sorts the hands into kinds.
struct Card
    rank::Int
    suit::Symbol
end

function kind(hand)
    counts = sort([count(card -> card.rank == rank, hand) for rank in unique(card.rank for card in hand)]; rev=true)
    all(card.suit == hand[1].suit for card in hand) && return "flush"
    return counts[1] == 1 ? "nothing" : counts == [3, 2] ? "full house" : "$(counts[1]) of a kind"
end

deck, seed, seen = [Card(rank, suit) for suit in (:c, :d, :h, :s) for rank in 1:13], 1, Dict()
for _ in 1:200_000
    for i in 1:5
        j = i + (global seed = seed * 48271 % 2147483647) % (53 - i)
        deck[i], deck[j] = deck[j], deck[i]
    end
    name = kind(deck[1:5])
    seen[name] = get(seen, name, 0) + 1
end
println(seen["flush"], " ", seen["full house"], " ", seen["2 of a kind"])
