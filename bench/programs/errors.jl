struct Rejected <: Exception
    code::Int
end

descend(depth, i) = depth > 0 ? descend(depth - 1, i) + 1 : i % 2 == 0 ? throw(Rejected(i % 7)) : 0

function main()
    total = 0
    for i in 1:1_000_000
        try
            total += descend(3, i)
        catch failure
            total += failure.code
        end
    end
    println(total)
end
main()
