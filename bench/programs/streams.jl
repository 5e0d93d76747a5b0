# Lazy streams, whose tails are closures: Hamming numbers by merging.
mutable struct Stream
    head
    rest
end
rest(s) = s.rest isa Function ? (s.rest = s.rest()) : s.rest
scaled(s, k) = Stream(s.head * k, () -> scaled(rest(s), k))

function merged(a, b)
    a.head < b.head && return Stream(a.head, () -> merged(rest(a), b))
    b.head < a.head && return Stream(b.head, () -> merged(a, rest(b)))
    return Stream(a.head, () -> merged(rest(a), rest(b)))
end

function hamming(n)
    all = Stream(1, nothing)
    all.rest = () -> merged(scaled(all, 2), merged(scaled(all, 3), scaled(all, 5)))
    return foldl((s, _) -> rest(s), 2:n; init=all).head
end
println(sum(hamming(n) % 1000 for n in 3000:3100))
