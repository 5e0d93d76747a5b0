# The distance driven and the stops made by cars that dawdle at random on a ring road.
road = 2000
cars = 400
limit = 5
seed = 7
place = [5 * (i - 1) for i in 1:cars]
speed = zeros(Int, cars)
driven = 0
stops = 0

for tick in 1:14000
    global seed, driven, stops
    for i in 1:cars
        ahead = i == cars ? 1 : i + 1
        gap = mod(place[ahead] - place[i] - 1, road)
        v = min(speed[i] + 1, limit, gap)
        seed = seed * 16807 % 2147483647
        if v > 0 && seed % 100 < 25
            v -= 1
        end
        if v == 0 && speed[i] > 0
            stops += 1
        end
        speed[i] = v
    end
    for i in 1:cars
        place[i] = (place[i] + speed[i]) % road
        driven += speed[i]
    end
end
println("$driven $stops")
