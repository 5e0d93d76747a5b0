abstract type Shape end
struct Square <: Shape
    side::Int
end
struct Rectangle <: Shape
    width::Int
    height::Int
end
struct Triangle <: Shape
    base::Int
    height::Int
end
area(s::Square) = s.side * s.side
area(r::Rectangle) = r.width * r.height
area(t::Triangle) = t.base * t.height ÷ 2

function main()
    shapes = Shape[i % 3 == 0 ? Square(i) : i % 3 == 1 ? Rectangle(i, 3) : Triangle(i, 4) for i in 1:1000]
    total = 0
    for _ in 1:10_000, shape in shapes
        total += area(shape)
    end
    println(total)
end
main()
