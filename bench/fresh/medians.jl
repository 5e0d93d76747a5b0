# The range of the bootstrapped medians of a sample, each found by quickselect.
function quickselect!(a, k)
    lo, hi = 1, length(a)
    while lo < hi
        pivot = a[k]
        i, j = lo, hi
        while i <= j
            while a[i] < pivot
                i += 1
            end
            while a[j] > pivot
                j -= 1
            end
            if i <= j
                a[i], a[j] = a[j], a[i]
                i += 1
                j -= 1
            end
        end
        j < k && (lo = i)
        k < i && (hi = j)
    end
    return a[k]
end

function bootstrap(sample, rounds)
    n, seed = length(sample), 5
    resample = similar(sample)
    medians = Int[]
    for _ in 1:rounds
        for i in 1:n
            seed = seed * 16807 % 2147483647
            resample[i] = sample[seed % n + 1]
        end
        push!(medians, quickselect!(resample, (n + 1) ÷ 2))
    end
    sort!(medians)
    return medians[rounds ÷ 40], medians[rounds - rounds ÷ 40]
end

low, high = bootstrap([i * i * 7919 % 100003 for i in 1:1001], 6000)
println("$low $high")
