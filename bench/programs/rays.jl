# Casts rays at spheres, with operators on a small struct.
struct Vec
    x::Float64
    y::Float64
    z::Float64
end
Base.:-(a::Vec, b::Vec) = Vec(a.x - b.x, a.y - b.y, a.z - b.z)
Base.:*(k::Real, a::Vec) = Vec(k * a.x, k * a.y, k * a.z)
dot(a, b) = a.x * b.x + a.y * b.y + a.z * b.z
unit(a) = 1 / sqrt(dot(a, a)) * a

function hit(sphere, ray)
    along = dot(sphere.centre, ray)
    gap = sphere.radius^2 - dot(sphere.centre, sphere.centre) + along^2
    return gap < 0 ? nothing : along - sqrt(gap)
end

function shade(spheres, ray)
    nearest, distance = nothing, Inf
    for sphere in spheres
        t = hit(sphere, ray)
        if t !== nothing && t < distance
            nearest, distance = sphere, t
        end
    end
    return nearest === nothing ? 0 : max(0, -dot(unit(distance * ray - nearest.centre), ray))
end

spheres = [(centre=Vec(sin(i) * 4, cos(3i) * 4, 10 + i % 5), radius=1 + i % 2) for i in 1:20]
println(floor(Int, sum(shade(spheres, unit(Vec(x, y, 400))) for x in -200:200 for y in -200:200)))
