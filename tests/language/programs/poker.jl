# Poker hands, with their own equality and hash.

struct Card; rank::Int; suit::Char end
mutable struct Hand; cards::Vector{Card} end
Base.:(==)(a::Hand, b::Hand) = issetequal(a.cards, b.cards)
Base.hash(h::Hand, s::UInt) = hash(Set(h.cards), hash(:Hand, s))
const RANKS = Dict(zip("23456789TJQKA", 2:14))
Card(s::AbstractString) = Card(RANKS[s[1]], s[end])
Hand(s::String) = Hand(Card.(split(s)))
function score(h::Hand)
    ranks = sort!([c.rank for c in h.cards], rev=true)
    groups = sort!([(count(==(r), ranks), r) for r in unique(ranks)], rev=true)
    flush = allequal(c.suit for c in h.cards); straight = ranks == ranks[1]:-1:ranks[1]-4
    (straight && flush ? 8 : flush ? 5 : straight ? 4 : first.(groups) == [3, 2] ? 6 : groups[1][1] - 1, last.(groups))
end
hands = Hand.(["2♠ 3♠ 4♠ 5♠ 6♠", "K♥ K♦ K♣ 2♠ 2♥", "A♥ A♦ 9♣ 4♠ 2♥", "6♠ 5♠ 4♠ 3♠ 2♠"])
println(score.(hands), length(Set(hands)), length(unique(hands)), argmax(score.(hands)), hands[1] in hands[2:end], sortperm(hands, by=score))
s = Set(1:3); println(s ⊆ 1:5, pop!(s, 2), sort!(collect(symdiff(s, [3, 4]))), pop!(s, 9, nothing), filter(isodd, s) == s, sum(s))
memo = IdDict{Any,Int}(); fib(n) = get!(() -> n < 2 ? n : fib(n - 1) + fib(n - 2), memo, n); println(fib(80))

# prints: [(8, [6, 5, 4, 3, 2]), (6, [13, 2]), (1, [14, 9, 4, 2]), (8, [6, 5, 4, 3, 2])]331true[3, 2, 1, 4]
# prints: true2[1, 4]nothingtrue4
# prints: 23416728348467685
