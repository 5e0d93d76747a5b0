function flips!(q, p, n)
    for i in 1:n
        q[i] = p[i]
    end
    count = 0
    while q[1] != 1
        i, j = 1, q[1]
        while i < j
            q[i], q[j] = q[j], q[i]
            i += 1
            j -= 1
        end
        count += 1
    end
    return count
end

# Heap's method visits each permutation by one swap.
function main(n)
    p, q, turns = collect(1:n), zeros(Int, n), ones(Int, n)
    most, total, i = 0, 0, 2
    while i <= n
        if turns[i] < i
            j = i % 2 == 1 ? 1 : turns[i]
            p[i], p[j] = p[j], p[i]
            count = flips!(q, p, n)
            total += count
            most = max(most, count)
            turns[i] += 1
            i = 2
        else
            turns[i] = 1
            i += 1
        end
    end
    println(most, " ", total)
end
main(10)
