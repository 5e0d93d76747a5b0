# A cache that drops what was least recently used, with a linked list and keyword arguments.
Base.@kwdef mutable struct Item
    key = nothing
    value = nothing
    older = nothing
    newer = nothing
end

function unlink!(item)
    item.older.newer, item.newer.older = item.newer, item.older
    return item
end

function link!(ring, item)
    item.older, item.newer = ring.older, ring
    ring.older.newer = item
    ring.older = item
end

function lookup!(make, items, ring, key; room=1000)
    item = haskey(items, key) ? unlink!(items[key]) : (items[key] = Item(; key, value=make(key)))
    link!(ring, item)
    length(items) > room && delete!(items, unlink!(ring.newer).key)
    return item.value
end

function main()
    items, ring = Dict(), Item()
    ring.older = ring.newer = ring
    println(sum(lookup!(k -> k % 10, items, ring, i * i % 3001) for i in 1:2_000_000))
end
main()
