# Simulates an adder that is built of logic gates.
abstract type Gate end
struct Input <: Gate
    bit::Int
end
struct And <: Gate
    a::Int
    b::Int
end
struct Or <: Gate
    a::Int
    b::Int
end
struct Xor <: Gate
    a::Int
    b::Int
end
level(gate::Input, wires, word) = isodd(word >> gate.bit)
level(gate::And, wires, word) = wires[gate.a] && wires[gate.b]
level(gate::Or, wires, word) = wires[gate.a] || wires[gate.b]
level(gate::Xor, wires, word) = wires[gate.a] != wires[gate.b]

function adder(width)
    gates = Gate[Input(2width)]
    for bit in 0:width-1
        n = length(gates)
        push!(gates, Input(bit), Input(bit + width), Xor(n + 1, n + 2), Xor(n + 3, n))
        push!(gates, And(n + 1, n + 2), And(n + 3, n), Or(n + 5, n + 6))
    end
    return gates
end

function activity(gates, words)
    wires, flips = fill(false, length(gates)), 0
    for word in words, (i, gate) in enumerate(gates)
        new = level(gate, wires, word)
        flips += new != wires[i]
        wires[i] = new
    end
    return flips
end
println(activity(adder(8), 0:2^17-1))
