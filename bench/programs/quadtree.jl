# A quadtree of points, and searches of it by rectangle.
mutable struct Quad
    x::Float64
    y::Float64
    half::Float64
    points::Vector{Tuple{Float64,Float64}}
    parts::Union{Nothing,Vector{Quad}}
end
Quad(x, y, half) = Quad(x, y, half, [], nothing)

function add!(q, p)
    q.parts === nothing && length(q.points) < 4 && return push!(q.points, p)
    h = q.half / 2
    q.parts === nothing && (q.parts = [Quad(q.x + dx, q.y + dy, h) for dy in (-h, h) for dx in (-h, h)])
    add!(q.parts[1+(p[1]>q.x)+2(p[2]>q.y)], p)
end

function near(q, x, y, reach)
    max(abs(q.x - x), abs(q.y - y)) > q.half + reach && return 0
    own = count(((px, py),) -> max(abs(px - x), abs(py - y)) <= reach, q.points)
    return q.parts === nothing ? own : own + sum(part -> near(part, x, y, reach), q.parts)
end

points, root = [(i * i % 10007 / 10, i * 7919 % 9973 / 10) for i in 1:50_000], Quad(512, 512, 512)
foreach(p -> add!(root, p), points)
println(sum(near(root, p..., 5.05) for p in points))
