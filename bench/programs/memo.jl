# Memoised recursion, through a closure that calls itself and an untyped dictionary.
function partitions(total)
    known = Dict()
    function ways(n, largest)
        n == 0 && return 1
        (n < 0 || largest == 0) && return 0
        return get!(known, (n, largest)) do
            (ways(n - largest, largest) + ways(n, largest - 1)) % 1_000_003
        end
    end
    return ways(total, total)
end
println(sum(partitions, 200:240))
