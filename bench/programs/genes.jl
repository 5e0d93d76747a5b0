# Counts each stretch of eight bases in a genome, together with its reverse complement.
const PAIRED = Dict('A' => 'T', 'C' => 'G', 'G' => 'C', 'T' => 'A')

function genome(size)
    seed = 42
    return join("ACGT"[(seed = seed * 16807 % 2147483647) % 4 + 1] for _ in 1:size)
end

function stretches(strands, k)
    counts = Dict{String,Int}()
    for strand in strands, i in 1:length(strand)-k+1
        stretch = strand[i:i+k-1]
        counts[stretch] = get(counts, stretch, 0) + 1
    end
    return counts
end

forward = genome(800_000)
counts = stretches((forward, reverse(map(base -> PAIRED[base], forward))), 8)
println(length(counts), " ", maximum(values(counts)))
