# Blurs and thresholds a picture that is one flat vector, through an index of two numbers.
struct Picture
    width::Int
    pixels::Vector{UInt8}
end
Base.getindex(p::Picture, x, y) = p.pixels[clamp(x, 1, p.width)+(clamp(y, 1, p.width)-1)*p.width]
drawn(f, width) = Picture(width, [f(x, y) for y in 1:width for x in 1:width])

picture = drawn((x, y) -> (x * y ⊻ x) % UInt8, 300)
for _ in 1:8
    old = picture
    global picture = drawn(old.width) do x, y
        UInt8(sum(old[x+dx, y+dy] for dx in -1:1 for dy in -1:1) ÷ 9)
    end
end
println(count(>(120), picture.pixels))
