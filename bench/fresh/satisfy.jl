# How many random formulas of three-literal clauses can be satisfied, by splitting on literals.
assume(clauses, literal) = [filter(!=(-literal), c) for c in clauses if !(literal in c)]

function satisfiable(clauses)
    isempty(clauses) && return true
    shortest = argmin(length, clauses)
    isempty(shortest) && return false
    literal = shortest[1]
    satisfiable(assume(clauses, literal)) && return true
    return length(shortest) > 1 && satisfiable(assume(clauses, -literal))
end

function randomformula(variables, size, seed)
    clauses = Vector{Int}[]
    for _ in 1:size
        clause = Int[]
        while length(clause) < 3
            seed = seed * 48271 % 2147483647
            v = seed % variables + 1
            if !(v in clause || -v in clause)
                push!(clause, seed < 1073741824 ? v : -v)
            end
        end
        push!(clauses, clause)
    end
    return clauses
end

println(count(seed -> satisfiable(randomformula(30, 129, seed)), 1:100))
