# A race can leave an inline struct with some of its references set and others not. Here each such
# state is made on purpose, and every way of reading it must find it undefined or ignore the gap.
# expect: ok
include("../racing.jl")

struct Three
    a::String
    b::Vector{Int}
    c::Tuple{String}
end
inspect(x::Three) = inspect((x.a, x.b, x.c))
mutable struct Holder
    three::Three
    Holder() = new()
end
three() = Three("1", [2], ("3",))

function attempt(action, victim)
    try
        action(victim)
    catch failure
        failure isa UndefRefError || rethrow()
    end
end
dynamic(x) = Any[x, 1][1]

for gap in 1:3
    for action in (
        h -> inspect(h.three), h -> inspect(h.three.a), h -> inspect(h.three.b), h -> inspect(h.three.c[1]),
        h -> inspect(getfield(dynamic(h), dynamic(1))), h -> inspect(dynamic(h).three), repr, deepcopy,
        h -> hash(h.three), h -> h.three === three(), h -> isdefined(h, :three) && inspect(h.three),
    )
        holder = Holder()
        holder.three = three()
        GC.@preserve holder unsafe_store!(Ptr{Int}(pointer_from_objref(holder)), 0, gap)
        attempt(action, holder)
    end
    for action in (
        inspect, v -> inspect(v[1].a), v -> inspect(v[1].b), v -> inspect(v[1].c), v -> inspect(pop!(v)),
        v -> inspect(popfirst!(v)), v -> inspect(copy(v)), v -> inspect(Vector{Any}(v)), repr, deepcopy, hash,
        v -> inspect(dynamic(v)[1]), v -> inspect(tuple(v...)), v -> inspect(reverse(v)), v -> v == v,
        v -> isassigned(v, 1) && inspect(v[1]), v -> sort(v; by=x -> x.c[1] * x.a),
    )
        vector = [three()]
        GC.@preserve vector unsafe_store!(Ptr{Int}(pointer(vector)), 0, gap)
        attempt(action, vector)
    end
end
println(flaws[])  # prints: 0
