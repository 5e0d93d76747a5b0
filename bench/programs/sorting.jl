function main()
    numbers, x = Int[], 1
    for _ in 1:500_000
        x = x * 16807 % 2147483647
        push!(numbers, x)
    end
    plain = sort(numbers)
    keyed = sort(numbers; by=n -> n % 1000)
    println(plain[1000], " ", keyed[250_000] % 1000)
end
main()
