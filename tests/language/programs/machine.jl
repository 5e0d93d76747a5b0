# An assembler, a stack machine and two caches.
@enum Op PUSH ADD MUL JZ JMP DUP SWAP POP PRINT HALT DEC
struct Instr; op::Op; arg::Union{Int,Nothing}; end
Instr(op) = Instr(op, nothing)
Base.show(io::IO, i::Instr) = print(io, lowercase(string(i.op)), isnothing(i.arg) ? "" : " $(i.arg)")
const NAMES = Dict(string(op) => op for op in instances(Op))
function assemble(src)
    labels = Dict{String,Int}(); lines = Vector{SubString{String}}[]
    for raw in eachline(IOBuffer(src))
        line = strip(first(split(raw, ';')))
        isempty(line) && continue
        endswith(line, ':') ? (labels[chop(line)] = length(lines) + 1) : push!(lines, split(line))
    end
    map(lines) do (name, args...)
        Instr(NAMES[uppercase(name)], isempty(args) ? nothing : @something(tryparse(Int, args[1]), labels[args[1]]))
    end
end
exec!(s, ::Val{PUSH}, a) = push!(s, a)
exec!(s, ::Val{DUP}, _) = push!(s, s[end])
exec!(s, ::Val{DEC}, _) = s[end] -= 1
exec!(s, ::Val{PRINT}, _) = println("top=", last(s))
exec!(s, ::Val{op}, _) where op = error("bad op $op")
function run_vm(prog)
    s, pc = Int[], 1
    while true
        (; op, arg) = prog[pc]; pc += 1
        if op == HALT; return s
        elseif op === JMP; pc = arg
        elseif op == JZ; iszero(pop!(s)) && (pc = arg)
        else exec!(s, Val(op), arg) end
    end
end
prog = assemble("""
  push 3 ; counter
top:
  print
  dec
  dup
  jz done
  jmp top
done:
  halt
""")
println(prog); println(run_vm(prog))
try run_vm([Instr(SWAP)]) catch e; showerror(stdout, e); println() end
display(prog); display(PUSH); println(Int.(instances(Op)), Op(3), typemax(Op))
# LRU cache
mutable struct Node{K,V}
    key::K; val::V
    prev::Union{Node{K,V},Nothing}; next::Union{Node{K,V},Nothing}
end
mutable struct LRU{K,V}
    cap::Int; map::Dict{K,Node{K,V}}; order::Vector{K}
    LRU{K,V}(cap::Integer) where {K,V} = new(cap, Dict(), [])
end
function Base.get!(f::Function, c::LRU{K,V}, k) where {K,V}
    if haskey(c.map, k)
        push!(deleteat!(c.order, findfirst(==(k), c.order)), k)
        return c.map[k].val
    end
    length(c.order) == c.cap && delete!(c.map, popfirst!(c.order))
    push!(c.order, k); (c.map[k] = Node{K,V}(k, f(), nothing, nothing)).val
end
c = LRU{Symbol,Float64}(2)
for k in (:a, :b, :a, :c, :b); print(get!(() -> (print("miss "); length(c.order)), c, k), " "); end
println(c.order)
memoize(f) = (cache = Dict(); (args...) -> get!(() -> f(args...), cache, args))
const paths = memoize((a, b) -> a == 0 || b == 0 ? 1 : paths(a - 1, b) + paths(a, b - 1))
println(paths(16, 16))

# prints: Instr[push 3, print, dec, dup, jz 7, jmp 2, halt]
# prints: top=3
# prints: top=2
# prints: top=1
# prints: [0]
# prints: bad op SWAP
# prints: 7-element Vector{Instr}:
# prints:  push 3
# prints:  print
# prints:  dec
# prints:  dup
# prints:  jz 7
# prints:  jmp 2
# prints:  halt
# prints: PUSH::Op = 0
# prints: (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)JZDEC
# prints: miss 1.0 miss 2.0 1.0 miss 2.0 miss 2.0 [:c, :b]
# prints: 601080390
