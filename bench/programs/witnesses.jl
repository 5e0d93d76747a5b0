# Counts primes by Miller and Rabin's test.
function power(base, exponent, modulus)
    result = 1
    while exponent > 0
        isodd(exponent) && (result = result * base % modulus)
        base = base * base % modulus
        exponent ÷= 2
    end
    return result
end

function passes(n, base)
    odd, twos = n - 1, 0
    while iseven(odd)
        odd ÷= 2
        twos += 1
    end
    x = power(base, odd, n)
    x == 1 && return true
    for _ in 1:twos
        x == n - 1 && return true
        x = x * x % n
    end
    return false
end
println(count(n -> all(base -> passes(n, base), (2, 3, 5)), 10_000_001:2:10_600_001))
