# Reads and writes JSON with dynamic values.

mutable struct Reader
    const text::String
    at::Int
end

current(r::Reader) = r.at > ncodeunits(r.text) ? '\0' : r.text[r.at]
function next!(r::Reader)
    c = current(r)
    c == '\0' && throw(EOFError())
    r.at = nextind(r.text, r.at)
    c
end
skip_space!(r) = while isspace(current(r)) next!(r) end
accept!(r, c) = (skip_space!(r); current(r) == c && (next!(r); true))
expect!(r, c) = accept!(r, c) || error("expected '$c' at byte $(r.at), found $(repr(current(r)))")

function read_string!(r)
    expect!(r, '"')
    sprint() do io
        while (c = next!(r)) != '"'
            if c == '\\'
                c = next!(r)
                c = c == 'u' ? Char(parse(UInt16, join(next!(r) for _ in 1:4); base=16)) : get(Dict('n' => '\n', 't' => '\t'), c, c)
            end
            print(io, c)
        end
    end
end

function read_list!(f, r, close)
    accept!(r, close) && return
    f()
    while accept!(r, ',')
        f()
    end
    expect!(r, close)
end

function read_value!(r)
    if accept!(r, '[')
        items = []
        read_list!(() -> push!(items, read_value!(r)), r, ']')
        return items
    elseif accept!(r, '{')
        object = Dict{String,Any}()
        read_list!(r, '}') do
            key = read_string!(r)
            expect!(r, ':')
            object[key] = read_value!(r)
        end
        return object
    end
    current(r) == '"' && return read_string!(r)
    for (word, value) in ("true" => true, "false" => false, "null" => nothing)
        if startswith(SubString(r.text, r.at), word)
            r.at += length(word)
            return value
        end
    end
    start = r.at
    while current(r) in "+-.eE0123456789"
        next!(r)
    end
    number = r.text[start:r.at-1]
    return something(tryparse(Int, number), tryparse(Float64, number))
end

to_json(io, x::Union{Real,AbstractString}, depth) = show(io, x)
to_json(io, ::Nothing, depth) = print(io, "null")
to_json(io, x::Symbol, depth) = to_json(io, string(x), depth)
to_json(io, x::NamedTuple, depth) = to_json(io, Dict(pairs(x)), depth)
to_json(io, xs::Union{AbstractVector,Tuple}, depth) = print(io, '[', join((sprint(to_json, x, depth) for x in xs), ", "), ']')
function to_json(io, d::AbstractDict, depth)
    names = sort!(collect(keys(d)))
    println(io, "{")
    for name in names
        print(io, "  "^(depth + 1), repr(string(name)), ": ")
        to_json(io, d[name], depth + 1)
        println(io, name == last(names) ? "" : ",")
    end
    print(io, "  "^depth, "}")
end

document = read_value!(Reader(raw"""{"name": "caf\u00e9\n", "tags": [1, -2.5e3, true, null, []], "owner": {"id": 7, "ratio": 1e-7}}""", 1))
to_json(stdout, document, 0)
println()
println(document["tags"], " ", typeof.(document["tags"]))
println(sprint(to_json, (kind=:point, at=(1, 2), range=1:3), 0))
println(read_value!(Reader(sprint(to_json, document, 0), 1)) == document)
for bad in ("[1 2]", "{\"a\" 1}", "\"open", "?")
    try
        read_value!(Reader(bad, 1))
    catch e
        println(e)
    end
end

# prints: {
# prints:   "name": "café\n",
# prints:   "owner": {
# prints:     "id": 7,
# prints:     "ratio": 1.0e-7
# prints:   },
# prints:   "tags": [1, -2500.0, true, null, []]
# prints: }
# prints: Any[1, -2500.0, true, nothing, Any[]] DataType[Int64, Float64, Bool, Nothing, Vector{Any}]
# prints: {
# prints:   "at": [1, 2],
# prints:   "kind": "point",
# prints:   "range": [1, 2, 3]
# prints: }
# prints: true
# prints: ErrorException("expected ']' at byte 4, found '2'")
# prints: ErrorException("expected ':' at byte 6, found '1'")
# prints: EOFError()
# prints: ArgumentError("No value arguments present")
