# An iterator of unknown length, and what the library does with one.

struct Collatz; start::Int end
Base.iterate(c::Collatz, n=c.start) = n == 0 ? nothing : (n, n == 1 ? 0 : iseven(n) ? n ÷ 2 : 3n + 1)
Base.IteratorSize(::Type{Collatz}) = Base.SizeUnknown()
Base.eltype(::Type{Collatz}) = Int
using Base.Iterators: take, drop, partition, flatten, product, cycle, countfrom, takewhile
println(collect(Collatz(6)), maximum(Collatz(27)), count(isodd, Collatz(27)), 16 in Collatz(6), first(Collatz(7), 3))
println(collect(zip(Collatz(6), drop(Collatz(6), 1)))[1:2], map(sum, partition(Collatz(6), 4)), join(Collatz(4), "->"))
println(argmax(n -> count(_ -> true, Collatz(n)), 1:100), foldr(=>, 1:3), reduce(vcat, [[1], [2, 3]]), mapreduce(length, max, ["a", "bcd"]))
println([(a, b, c) for c in 1:15 for b in 1:c for a in 1:b if a^2 + b^2 == c^2], sum(x * y for x in 1:3, y in 1:3))
println(collect(take(cycle("ab"), 5)), collect(takewhile(<(20), (n^2 for n in countfrom()))), collect(flatten((1:2, 5:6))))
function permutations(v)
    length(v) ≤ 1 && return [v]
    [[x; p] for (i, x) in enumerate(v) for p in permutations([v[1:i-1]; v[i+1:end]])]
end
println(permutations([1, 2, 3]), [v[digits(m, base=2, pad=2) .== 1] for v in [[:a, :b]] for m in 0:3])
a, b, rest... = Collatz(5); println(a, b, collect(rest))
println(collect(Iterators.reverse(enumerate("abc"))), collect(Iterators.cycle(1:2, 2)), Iterators.peel(1:3)[1], last(collect(zip(1:3, "abc", (4.0, 5.0, 6.0)))))

# prints: [6, 3, 10, 5, 16, 8, 4, 2, 1]923242true[7, 22, 11]
# prints: [(6, 3), (3, 10)][24, 30, 1]4->2->1
# prints: 971 => (2 => 3)[1, 2, 3]3
# prints: [(3, 4, 5), (6, 8, 10), (5, 12, 13), (9, 12, 15)]36
# prints: ['a', 'b', 'a', 'b', 'a'][1, 4, 9, 16][1, 2, 5, 6]
# prints: [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]][Symbol[], [:a], [:b], [:a, :b]]
# prints: 516[8, 4, 2, 1]
# prints: [(3, 'c'), (2, 'b'), (1, 'a')][1, 2, 1, 2]1(3, 'c', 6.0)
