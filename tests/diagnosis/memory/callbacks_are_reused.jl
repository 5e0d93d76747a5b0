# A closure's callback leaves nothing behind, whether it enters directly or through libffi.
# expect: ok
function peak_kibibytes(count)
    for i in 1:count
        @cfunction($(x -> x + i), Int, (Int,))
        @cfunction($(x -> x[1] + i), Int, (NTuple{3,Int},))
        i % 100 == 0 && GC.gc()
    end
    usage = zeros(Int, 18)
    @ccall getrusage(0::Cint, usage::Ptr{Int})::Cint
    return usage[5]
end
before = peak_kibibytes(1000)
println(peak_kibibytes(200_000) - before < 4096)  # prints: true
