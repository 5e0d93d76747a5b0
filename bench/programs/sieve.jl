# A script with no functions: everything is an untyped global.
limit = 5_000_000
composite = falses(limit)
primes = []
for n in 2:limit
    composite[n] && continue
    push!(primes, n)
    for multiple in n*n:n:limit
        composite[multiple] = true
    end
end
gaps = [primes[i+1] - primes[i] for i in 1:length(primes)-1]
println(length(primes), " ", maximum(gaps), " ", count(==(2), gaps))
