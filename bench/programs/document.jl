# Writes nested dictionaries and vectors as JSON.
emit(io, x::Union{Number,Bool}) = print(io, x)
emit(io, ::Nothing) = print(io, "null")
emit(io, s::AbstractString) = print(io, '"', replace(s, "\"" => "\\\""), '"')

function emit(io, items::Vector)
    print(io, '[')
    for (i, item) in enumerate(items)
        i > 1 && print(io, ',')
        emit(io, item)
    end
    print(io, ']')
end

function emit(io, record::Dict)
    print(io, '{')
    for (i, key) in enumerate(sort!(collect(keys(record))))
        i > 1 && print(io, ',')
        emit(io, key)
        print(io, ':')
        emit(io, record[key])
    end
    print(io, '}')
end

person(i) = Dict("id" => i, "name" => "user \"$i\"", "active" => iseven(i), "tags" => ["a", i % 7, true])
println(sum(length(sprint(emit, [person(i * round) for i in 1:2000])) for round in 1:40))
