# Birds that steer by their neighbours.
struct Vec
    x::Float64
    y::Float64
end
Base.:+(a::Vec, b::Vec) = Vec(a.x + b.x, a.y + b.y)
Base.:-(a::Vec, b::Vec) = Vec(a.x - b.x, a.y - b.y)
Base.:*(k, a::Vec) = Vec(k * a.x, k * a.y)

mutable struct Bird
    place::Vec
    speed::Vec
end

function steer!(bird, birds)
    pull, near = Vec(0, 0), 0
    for other in birds
        gap = other.place - bird.place
        if other !== bird && gap.x^2 + gap.y^2 < 400
            pull += 0.01 * gap + 0.05 * (other.speed - bird.speed)
            near += 1
        end
    end
    near > 0 && (bird.speed += 1 / near * pull)
    bird.place += bird.speed
    return near
end

birds = [Bird(Vec(i * 37 % 200, i * 91 % 173), Vec(i % 3 - 1, i % 5 - 2)) for i in 1:200]
println(sum(steer!(bird, birds) for _ in 1:150 for bird in birds))
