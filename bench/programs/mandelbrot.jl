function inside(cr, ci)
    zr = zi = 0.0
    for _ in 1:100
        zr, zi = zr * zr - zi * zi + cr, 2.0 * zr * zi + ci
        zr * zr + zi * zi > 4.0 && return false
    end
    return true
end

function main(size)
    total = 0
    for y in 0:size-1, x in 0:size-1
        total += inside(2.0 * x / size - 1.5, 2.0 * y / size - 1.0)
    end
    println(total)
end
main(800)
