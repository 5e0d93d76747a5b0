# Shortest paths with a binary heap, a topological order, and a spanning tree.

struct Heap{T}
    items::Vector{T}
end
Heap{T}() where {T} = Heap(T[])
Base.isempty(h::Heap) = isempty(h.items)

function Base.push!(h::Heap, x)
    a = push!(h.items, x)
    i = length(a)
    while i > 1 && a[i] < a[i÷2]
        a[i], a[i÷2] = a[i÷2], a[i]
        i ÷= 2
    end
    h
end

function Base.pop!(h::Heap)
    a = h.items
    top, a[1] = a[1], a[end]
    pop!(a)
    i = 1
    while (child = 2i) <= length(a)
        child < length(a) && a[child+1] < a[child] && (child += 1)
        a[child] < a[i] || break
        a[i], a[child] = a[child], a[i]
        i = child
    end
    top
end

const ROADS = """
    Avon Bray 7
    Avon Cork 9
    Avon Fife 14
    Bray Cork 10
    Bray Deal 15
    Cork Deal 11
    Cork Fife 2.5
    Deal Eton 6
    Fife Eton 9
    """

edges = map(split(strip(ROADS), '\n')) do line
    from, to, km = split(line)
    (from=String(from), to=String(to), km=parse(Float64, km))
end
graph = Dict{String,Vector{Pair{String,Float64}}}()
for e in edges, (a, b) in ((e.from, e.to), (e.to, e.from))
    push!(get!(graph, a, []), b => e.km)
end

function shortest(graph, source)
    distance = Dict(town => Inf for town in keys(graph))
    previous = Dict{String,Union{String,Nothing}}(source => nothing)
    distance[source] = 0
    queue = push!(Heap{Tuple{Float64,String}}(), (0, source))
    while !isempty(queue)
        d, town = pop!(queue)
        d > distance[town] && continue
        for (next, km) in graph[town]
            if d + km < distance[next]
                distance[next], previous[next] = d + km, town
                push!(queue, (d + km, next))
            end
        end
    end
    return distance, previous
end

path(previous, town) = isnothing(town) ? String[] : [path(previous, previous[town]); town]

distance, previous = shortest(graph, "Avon")
for (town, km) in sort(collect(distance), by=p -> (p[2], p[1]))
    println(rpad(town, 6), lpad(km, 5), "  ", join(path(previous, town), " → "))
end

function topological(edges)
    order, seen = String[], Set{String}()
    function visit(town)
        town in seen && return
        push!(seen, town)
        foreach(visit, (e.to for e in edges if e.from == town))
        pushfirst!(order, town)
    end
    foreach(e -> visit(e.from), edges)
    order
end
println(topological(edges))

let towns = sort!(unique(vcat([e.from for e in edges], [e.to for e in edges])))
    parent = collect(eachindex(towns))
    root(i) = parent[i] == i ? i : (parent[i] = root(parent[i]))
    tree = filter(sort(edges; by=e -> e.km)) do e
        a, b = root.(searchsortedfirst.(Ref(towns), (e.from, e.to)))
        a != b && (parent[a] = b; true)
    end
    println(length(tree), " roads, ", sum(e -> e.km, tree), " km; shortest ", first(tree))
end

# prints: Avon    0.0  Avon
# prints: Bray    7.0  Avon → Bray
# prints: Cork    9.0  Avon → Cork
# prints: Fife   11.5  Avon → Cork → Fife
# prints: Deal   20.0  Avon → Cork → Deal
# prints: Eton   20.5  Avon → Cork → Fife → Eton
# prints: ["Avon", "Bray", "Cork", "Fife", "Deal", "Eton"]
# prints: 5 roads, 33.5 km; shortest (from = "Cork", to = "Fife", km = 2.5)
