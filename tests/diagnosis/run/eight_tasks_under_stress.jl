# Eight tasks build and check linked lists, with a collection at every safepoint.
# expect: ok
# flags: -t 8 --gc-stress

mutable struct Node
    value::Int
    next::Union{Node,Nothing}
end

function build_and_sum(count)
    head = tail = Node(0, nothing)
    for value in 1:count
        tail = tail.next = Node(value, nothing)
    end
    total, node = 0, head
    while node !== nothing
        total, node = total + node.value, node.next
    end
    return total
end

tasks = [Threads.@spawn(sum(_ -> build_and_sum(40), 1:5)) for _ in 1:8]
println(sum(fetch, tasks))  # prints: 32800
