# Huffman coding: counts, a tree of pairs, and codes that are strings of digits.
function codes!(table, tree, prefix="")
    tree isa Char && return table[tree] = prefix
    codes!(table, tree[1], prefix * "0")
    codes!(table, tree[2], prefix * "1")
end

function round_trip(text)
    counts = Dict{Char,Int}()
    foreach(c -> counts[c] = get(counts, c, 0) + 1, text)
    forest = Any[(n, c) for (c, n) in counts]
    while length(forest) > 1
        sort!(forest; by=first, rev=true)
        a, b = pop!(forest), pop!(forest)
        push!(forest, (a[1] + b[1], [a[2], b[2]]))
    end
    table, root, decoded = Dict(), forest[1][2], Char[]
    codes!(table, root)
    bits, node = join(table[c] for c in text), root
    for bit in bits
        node = node[bit == '0' ? 1 : 2]
        node isa Char && (push!(decoded, node); node = root)
    end
    return String(decoded) == text ? length(bits) : -1
end
println(round_trip(join("line $(i * i) of the log\n" for i in 1:40_000)))
