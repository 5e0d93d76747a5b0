# A sieve, and sets of small integers.

function sieve(n)
    isp = trues(n); isp[1] = false
    for p in 2:isqrt(n)
        isp[p] && (isp[p^2:p:n] .= false)
    end
    findall(isp)
end
ps = sieve(50); println(ps, diff(ps) |> maximum, searchsortedfirst(ps, 20), ps[end-2:end], ps[[1, 3]], count(p -> p % 4 == 1, ps))
seen = BitSet(); for p in ps; push!(seen, p % 10) end; println(seen, 3 in seen, length(seen))
println(union(BitSet(1:3), [7]), intersect(seen, BitSet([1, 2, 4])), collect(setdiff(seen, 1:3)), first(seen), maximum(seen))

# prints: [2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47]69[41, 43, 47][2, 5]6
# prints: BitSet([1, 2, 3, 5, 7, 9])true6
# prints: BitSet([1, 2, 3, 7])BitSet([1, 2])[5, 7, 9]19
