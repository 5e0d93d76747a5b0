# A Turing machine, with its rules and its tape in dictionaries.
rules = Dict(('A', 0) => (1, 1, 'B'), ('A', 1) => (1, -1, 'C'), ('B', 0) => (1, 1, 'C'),
    ('B', 1) => (1, 1, 'B'), ('C', 0) => (1, 1, 'D'), ('C', 1) => (0, -1, 'E'),
    ('D', 0) => (1, -1, 'A'), ('D', 1) => (1, -1, 'D'), ('E', 0) => (1, 1, 'H'), ('E', 1) => (0, -1, 'A'))

function simulate(steps)
    tape, head, state = Dict{Int,Int}(), 0, 'A'
    for _ in 1:steps
        tape[head], move, state = rules[(state, get(tape, head, 0))]
        head += move
    end
    return sum(values(tape))
end
println(simulate(6_000_000))
