# The magnetisation of a square Ising lattice under Metropolis updates.
function simulate(n, sweeps, temperature)
    spins = [ones(Int, n) for _ in 1:n]
    seed = 2024
    total = 0
    flips = 0
    for _ in 1:sweeps
        for i in 1:n, j in 1:n
            around = spins[mod1(i - 1, n)][j] + spins[mod1(i + 1, n)][j] +
                     spins[i][mod1(j - 1, n)] + spins[i][mod1(j + 1, n)]
            cost = 2 * spins[i][j] * around
            seed = seed * 48271 % 2147483647
            if cost <= 0 || seed / 2147483647 < exp(-cost / temperature)
                spins[i][j] = -spins[i][j]
                flips += 1
            end
        end
        total += abs(sum(sum(row) for row in spins))
    end
    return total, flips
end

total, flips = simulate(48, 1500, 2.3)
println(total, " ", flips)
