# Many small dictionaries, filled from strings that are built on the way.
mutable struct Trie
    children::Dict{Char,Trie}
    count::Int
end
Trie() = Trie(Dict(), 0)

function add!(node, word)
    for letter in word
        node = get!(Trie, node.children, letter)
    end
    node.count += 1
end
nodes(node) = 1 + sum(nodes, values(node.children); init=0)

function main()
    root = Trie()
    for i in 1:400_000
        add!(root, reverse(string(i * i % 200_003)))
    end
    println(nodes(root))
end
main()
