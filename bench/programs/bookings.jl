# Keeps intervals in order with binary search, insertion and deletion.
function book!(taken, wanted)
    at = searchsortedfirst(taken, wanted; by=first)
    clashes(i) = checkbounds(Bool, taken, i) && !isempty(intersect(taken[i], wanted))
    (clashes(at - 1) || clashes(at)) && return false
    insert!(taken, at, wanted)
    length(taken) > 200 && deleteat!(taken, first(wanted) % 200 + 1)
    return true
end

taken = UnitRange{Int}[]
println(count(i -> book!(taken, range(i * i % 100_003; length=i % 300 + 1)), 1:500_000))
