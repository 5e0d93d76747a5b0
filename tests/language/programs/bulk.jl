# What C does in bulk agrees with the same work done an element at a time, at every length.
using Printf

mutable struct Dice
    state::UInt64
end
roll(dice, sides) = 1 + Int((dice.state = dice.state * 0x5851f42d4c957f2d + 1) >> 33) % sides
scribble(dice, letters, count) = String(Char[letters[roll(dice, length(letters))] for _ in 1:count])

function texts_agree(dice, letters)
    for count in [0:18; 150]
        whole = "x " * scribble(dice, letters, count) * " y"
        s = SubString(whole, 3, prevind(whole, lastindex(whole) - 1))
        collect(s) == [c for c in s] || return false
        for pattern in (isspace, ' ', "ab", "  ", 'é'), keepempty in (true, false)
            parts = split(s, pattern; keepempty)
            parts == collect(eachsplit(s, pattern; keepempty)) || return false
            join(parts, "→") == join(String.(parts), '→') == sprint(join, parts, "→") || return false
        end
        replace(s, "a" => 'é') == replace(s, "a" => 'é'; count=10_000) || return false
        join(sort(collect(s))) == sprint(join, sort(collect(Any, s))) || return false
    end
    return true
end
dice = Dice(7)
println(texts_agree(dice, collect("ab \t\n\x01\x1f!")))  # prints: true
println(texts_agree(dice, collect("aaaaaaaaaaaaaaaaaaab ")))  # prints: true
println(texts_agree(dice, collect("abé \u2003\u85😀")))  # prints: true
println(collect("a\xffé\xe2\x82"), " ", join([-1, 0, typemin(Int)], ", "), " ", repr(join(Char[], "x")))  # prints: ['a', '\xff', 'é', '\xe2\x82'] -1, 0, -9223372036854775808 ""
println(try join(Vector{String}(undef, 2)) catch e; typeof(e) end)  # prints: UndefRefError

# Keys that differ in one byte are told apart, wherever that byte is.
near = ["a"^(at - 1) * "b" * "a"^(count - at) for count in 1:26 for at in 1:count]
numbers = Dict(zip(near, eachindex(near)))
println(length(numbers), " ", all(i -> numbers[SubString("-" * near[i], 2)] == i, eachindex(near)))  # prints: 351 true
println(count(n -> haskey(numbers, "a"^n), 0:26), " ", count(==(near[end]), near))  # prints: 0 1

function vectors_agree(dice, make)
    for count in [0:4; 64; 65]
        v, w = [make(roll(dice, 12)) for _ in 1:count], [make(roll(dice, 12)) for _ in 1:5]
        loose = collect(Any, v)
        unique(v) == unique(loose) && reverse(v) == reverse(loose) || return false
        setdiff(w, v) == setdiff(w, loose) && intersect(w, v) == intersect(w, loose) || return false
        all(x -> findfirst(==(x), v) == findfirst(==(x), loose) && (x in v) == (x in loose), w) || return false
    end
    return true
end
println([vectors_agree(dice, make) for make in (k -> k - 6, k -> Char(0x1f600 + k), k -> Symbol("s", k))])  # prints: Bool[1, 1, 1]
println(reverse!([1.0, 2.0, 3.0, 4.0, 5.0], 2, 4), " ", 2.0 in [1, 2], " ", 97 in ['a'])  # prints: [1.0, 4.0, 3.0, 2.0, 5.0] true false

# A copy of a table is its own, at any size and after deletions.
function copies_agree(count)
    table = Dict(k => -k for k in 1:count)
    foreach(k -> delete!(table, k), 1:3:count)
    twin, roomy = copy(table), merge!(sizehint!(Dict{Int,Int}(), 100), table)
    foreach(k -> twin[k] = roomy[k] = 0, count+1:count+30)
    return twin == roomy && length(twin) == length(table) + 30 && !haskey(table, count + 1)
end
println(all(copies_agree, [0:12; 40]), " ", Set(k % 3 for k in 1:500) == Set(0:2))  # prints: true true

# Fixed decimals are those of the C library, ties and all.
function from_c(x, places)
    bytes = zeros(UInt8, 400)
    count = @ccall snprintf(bytes::Ptr{UInt8}, 400::Csize_t, "%.*f"::Cstring; places::Cint, x::Cdouble)::Cint
    return String(bytes[1:count])
end
samples = [0.0; 0.995; 9.9999999; 2.0^52; [k / 64 for k in 1:20]; [roll(dice, 10^9) * 10.0^(roll(dice, 40) - 30) for _ in 1:40]]
println(all(@sprintf("%.*f", places, x) == from_c(x, places) for x in samples for places in 0:14))  # prints: true
println(@sprintf("%f|%8.2f|%-8.1f|%+08.3f", 0.1, -0.125, 0.25, 2.0005))  # prints: 0.100000|   -0.12|0.2     |+002.001
