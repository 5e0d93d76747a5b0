# Number theory in one-liners: generators, `gcd`, `digits` and `powermod`.
function chain(n)
    steps = 0
    while n != 1
        n, steps = iseven(n) ? n ÷ 2 : 3n + 1, steps + 1
    end
    return steps
end
coprimes(n) = count(k -> gcd(n, k) == 1, 1:n)
is_palindrome(n) = digits(n) == reverse(digits(n))

println(argmax(chain, 1:100_000), " ", sum(coprimes, 1:1500), " ", count(is_palindrome, 1:400_000))
println(count(n -> powermod(2, n - 1, n) == 1, 3:2:200_001))
