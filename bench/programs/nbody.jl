mutable struct Body
    x::Float64
    y::Float64
    z::Float64
    vx::Float64
    vy::Float64
    vz::Float64
    mass::Float64
end

function advance!(bodies, dt)
    n = length(bodies)
    for i in 1:n
        a = bodies[i]
        x, y, z, vx, vy, vz, mass = a.x, a.y, a.z, a.vx, a.vy, a.vz, a.mass
        for j in i+1:n
            b = bodies[j]
            dx, dy, dz = x - b.x, y - b.y, z - b.z
            distance = sqrt(dx * dx + dy * dy + dz * dz)
            scale = dt / (distance * distance * distance)
            pull = b.mass * scale
            vx -= dx * pull
            vy -= dy * pull
            vz -= dz * pull
            pull = mass * scale
            b.vx += dx * pull
            b.vy += dy * pull
            b.vz += dz * pull
        end
        a.vx, a.vy, a.vz = vx, vy, vz
        a.x, a.y, a.z = x + dt * vx, y + dt * vy, z + dt * vz
    end
end

function main(steps)
    bodies = [Body(0, 0, 0, 0, 0, 0, 40)]
    for i in 1:4
        push!(bodies, Body(5.0 * i, 0, 0.1 * i, 0, sqrt(8 / i), 0, 0.01 / i))
    end
    for _ in 1:steps
        advance!(bodies, 0.01)
    end
    println(floor(Int, bodies[2].x * 1e6))
end
main(500_000)
