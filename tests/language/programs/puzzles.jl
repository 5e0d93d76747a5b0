# Short answers to well-known exercises.
function permutations(v)
    length(v) <= 1 && return [v]
    [[v[i]; p] for i in eachindex(v) for p in permutations(v[[1:i-1; i+1:end]])]
end
println(permutations([1, 2, 3]))
subsets(v) = isempty(v) ? [eltype(v)[]] : (r = subsets(v[2:end]); vcat(r, [[v[1], s...] for s in r]))
println(subsets(["a", "b"]))
function queens(n, placed=Int[])
    length(placed) == n && return 1
    sum(queens(n, [placed; c]) for c in 1:n if all(((r, q),) -> q != c && abs(q - c) != length(placed) + 1 - r, enumerate(placed)); init=0)
end
println(queens.(4:7))
function knapsack(ws, vs, cap)
    best = [zeros(Int, cap + 1) for _ in 0:length(ws)]
    for (i, (w, v)) in enumerate(zip(ws, vs)), c in 0:cap
        best[i+1][c+1] = max(best[i][c+1], c >= w ? best[i][c+1-w] + v : 0)
    end
    best[end][end]
end
println(knapsack([2, 3, 4, 5], [3, 4, 5, 6], 5))
const ROMAN = [1000 => "M", 900 => "CM", 500 => "D", 400 => "CD", 100 => "C", 90 => "XC", 50 => "L", 40 => "XL", 10 => "X", 9 => "IX", 5 => "V", 4 => "IV", 1 => "I"]
roman(n) = sprint(io -> for (v, s) in ROMAN; k, n = divrem(n, v); print(io, s^k) end)
println(roman.([4, 1994, 2027]))
hanoi(n, a=:A, b=:B, c=:C) = n == 0 ? Pair{Symbol,Symbol}[] : [hanoi(n - 1, a, c, b); a => c; hanoi(n - 1, b, a, c)]
println(hanoi(2))
pascal = accumulate((row, _) -> [0; row] + [row; 0], 1:4; init=[1])
foreach(println, pascal)
factorize(n) = (p = findfirst(d -> n % d == 0, 2:isqrt(n)); isnothing(p) ? [n] : [p + 1; factorize(n ÷ (p + 1))])
println(factorize(360), factorize(97))
luhn(s) = sum(isodd(i) ? d : sum(digits(2d)) for (i, d) in enumerate(reverse(parse.(Int, collect(s))))) % 10 == 0
println(luhn("79927398713"))
function bigfact(n)
    ds = [1]
    for k in 2:n
        carry = 0
        for i in eachindex(ds); carry, ds[i] = divrem(ds[i] * k + carry, 10); end
        carry > 0 && append!(ds, digits(carry))
    end
    join(reverse(ds))
end
println(bigfact(25))
balanced(s) = (st = Char[]; pairs = Dict(zip(")]}", "([{")); all(c -> c in values(pairs) ? (push!(st, c); true) : !haskey(pairs, c) || (!isempty(st) && pop!(st) == pairs[c]), s) && isempty(st))
println(balanced.(("([])", "(]", "(")))
flatten(x) = x isa AbstractVector ? mapreduce(flatten, vcat, x; init=[]) : [x]
println(flatten([1, [2, [3, [4]], 5], []]))
qs(v) = isempty(v) ? v : [qs(filter(<(v[1]), v[2:end])); v[1]; qs(filter(>=(v[1]), v[2:end]))]
println(qs([3, 6, 1, 8, 2, 3]))
A = [[1.0, 2], [3, 4]]
matmul(A, B) = [[sum(a .* getindex.(B, j)) for j in eachindex(B[1])] for a in A]
println(matmul(A, A), collect.(zip(A...)), map(sum, zip(A...)), A .* 2, sum(A), maximum(maximum, A))
for i in 1:15 print(i % 15 == 0 ? "FizzBuzz" : i % 3 == 0 ? "Fizz" : i % 5 == 0 ? "Buzz" : i, i < 15 ? ' ' : '\n') end
isleap(y) = y % 4 == 0 && (y % 100 != 0 || y % 400 == 0)
println(count(isleap, 1900:2100), " ", bitstring(UInt8(37))[end-5:end], " ", string(37, base=3), " ", [Char(x) for x in 945:948], typemax(Int32) + Int32(1))
println(foldl((a, d) -> 10a + d, [1, 2, 3]), unique(sort(mod.(1:10, 4))), findall(x -> x == maximum([1,3,3]), [1,3,3]), zip([1,2], [3,4]) |> Dict |> length)
lcs(a, b) = isempty(a) || isempty(b) ? "" : a[1] == b[1] ? a[1] * lcs(a[2:end], b[2:end]) : argmax(length, (lcs(a[2:end], b), lcs(a, b[2:end])))
println(lcs("AGGTAB", "GXTXAYB"))

# prints: [[1, 2, 3], [1, 3, 2], [2, 1, 3], [2, 3, 1], [3, 1, 2], [3, 2, 1]]
# prints: [String[], ["b"], ["a"], ["a", "b"]]
# prints: [2, 10, 4, 40]
# prints: 7
# prints: ["IV", "MCMXCIV", "MMXXVII"]
# prints: [:A => :B, :A => :C, :B => :C]
# prints: [1, 1]
# prints: [1, 2, 1]
# prints: [1, 3, 3, 1]
# prints: [1, 4, 6, 4, 1]
# prints: [2, 2, 2, 3, 3, 5][97]
# prints: true
# prints: 15511210043330985984000000
# prints: (true, false, false)
# prints: Any[1, 2, 3, 4, 5]
# prints: [1, 2, 3, 3, 6, 8]
# prints: [[7.0, 10.0], [15.0, 22.0]][[1.0, 3.0], [2.0, 4.0]][4.0, 6.0][[2.0, 4.0], [6.0, 8.0]][4.0, 6.0]4.0
# prints: 1 2 Fizz 4 Buzz Fizz 7 8 Fizz Buzz 11 Fizz 13 14 FizzBuzz
# prints: 49 100101 1101 ['α', 'β', 'γ', 'δ']-2147483648
# prints: 123[0, 1, 2, 3][2, 3]2
# prints: GTAB
