# Ten mebibytes stay alive, and are replaced piece by piece, while a gibibyte of garbage goes by.
# Pass another number of gibibytes as an argument.
# expect: ok
mutable struct Cell
    next::Union{Cell,Nothing}
    bytes::Vector{UInt8}
end

function churn(gibibytes)
    alive = [Cell(nothing, zeros(UInt8, 1000)) for _ in 1:10_000]
    for step in 1:(gibibytes << 20)
        cell = Cell(Cell(nothing, alive[1].bytes), zeros(UInt8, 1000))
        step % 4 == 0 && (alive[1+step÷4%10_000] = cell)
    end
end
churn(isempty(ARGS) ? 1 : parse(Int, ARGS[1]))

# The peak of resident memory, in kibibytes, is the fifth word of a `struct rusage`.
usage = zeros(Int, 18)
@ccall getrusage(0::Cint, usage::Ptr{Int})::Cint
println(stderr, usage[5] ÷ 1024, " MiB")
println(usage[5] < 100 * 1024)  # prints: true
