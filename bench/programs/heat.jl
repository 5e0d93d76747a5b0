# Heat along a rod, at the top level: slices, broadcasting and a swap of globals.
rate, cells = 0.2, 1000
now = [sin(pi * i / cells)^2 for i in 1:cells]
next = copy(now)
energy = 0.0
for step in 1:8000
    next[2:end-1] .= now[2:end-1] .+ rate .* (now[1:end-2] .- 2 .* now[2:end-1] .+ now[3:end])
    global now, next = next, now
    global energy += maximum(abs, now)
end
println(round(Int, energy))
