# Runge and Kutta's method, on a state that is a tuple, with parameters in untyped globals.
gravity, drag = 9.81, 0.001
slope((angle, speed)) = (speed, -gravity * sin(angle) - drag * speed)

function advance(f, state, dt)
    a = f(state)
    b = f(state .+ dt / 2 .* a)
    c = f(state .+ dt / 2 .* b)
    d = f(state .+ dt .* c)
    return @. state + dt / 6 * (a + 2b + 2c + d)
end

state = (1.0, 0.0)
for _ in 1:1_000_000
    global state = advance(slope, state, 0.001)
end
println(round(Int, 1000 * state[1]))
