# Shortens a tour by reversing parts of it, with a generator of its own in a global.
seed = 1
random(n) = (global seed = seed * 48271 % 2147483647) % n + 1
cities = [(x=random(1000), y=random(1000)) for _ in 1:200]
gap(a, b) = abs(cities[a].x - cities[b].x) + abs(cities[a].y - cities[b].y)

tour = collect(1:200)
for step in 1:1_500_000
    i, j = minmax(random(198) + 1, random(198) + 1)
    change = gap(tour[i-1], tour[j]) + gap(tour[i], tour[j+1]) - gap(tour[i-1], tour[i]) - gap(tour[j], tour[j+1])
    change < 100 - step ÷ 15_000 && reverse!(tour, i, j)
end
println(sum(gap.(tour[1:end-1], tour[2:end])))
