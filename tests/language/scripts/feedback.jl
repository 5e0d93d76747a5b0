# Code is made again once a dynamic call in it is hot. What it then guesses may stop being true.
const HOT = 12_000

mutable struct Cell
    value
end
scaled(cell) = cell.value * 3 > 10 ? cell.value : -cell.value
warm(f, x) = foreach(_ -> f(x), 1:HOT)

warm(scaled, Cell(2.5))
println([scaled(Cell(x)) for x in Any[2.5, 4.0, 7, 0x01, 1.5f0]])
for x in Any[0x09, 1.5f0, Int32(4), Int8(2), true]
    warm(scaled, Cell(x))
    println(repr(scaled(Cell(x))), " ", scaled(Cell(2.5)))
end
try
    scaled(Cell("text"))
catch e
    println(typeof(e))
end

# A method that is defined afterwards replaces what was guessed and inlined.
weight(x) = 1
total(items) = weight(items[1]) + weight(items[2])
weight(x::Number) = 2
weight(x::AbstractString) = 3
warm(total, Any[1.0, "a"])
println(total(Any[1.0, "a"]))
weight(x::Float64) = 20
println(total(Any[1.0, "a"]))

# The frames that are running finish on the old code, and call the new.
function depth(cell, n)
    n == 0 && return cell.value + cell.value
    return depth(cell, n - 1) + cell.value * depth(cell, n - 1)
end
println(depth(Cell(0.5f0), 14))

# The callee itself may be what is guessed, and an argument may be a type.
apply(cell, x) = cell.value(x)
warm(cell -> apply(cell, 2), Cell(x -> x + 1))
warm(cell -> apply(cell, 2), Cell(Float32))
println(Any[apply(Cell(f), 2) for f in (sqrt, string, Float32, UInt8)])
size_of(cell) = sizeof(cell.value)
warm(size_of, Cell(Int16))
println((size_of(Cell(Int16)), size_of(Cell(Int64)), size_of(Cell("abc"))))

# An error still reaches the handler, with the variables as they were.
function guarded(cell)
    step = 1
    try
        step = cell.value ÷ cell.value
        return step
    catch e
        return (step, typeof(e))
    end
end
warm(guarded, Cell(0x02))
println(guarded(Cell(0x00)), " ", repr(guarded(Cell(0x05))))

# Tasks go on calling a function while one of them has it made again.
halved(cell) = cell.value / 2
sums = [Threads.@spawn sum(_ -> halved(Cell(x)), 1:HOT) / HOT for x in Any[1.0f0, 0x03, 5.0, 7]]
println(map(fetch, sums))

# A counter stays right when one assignment gives it an unknown value.
function count_from(items)
    at = 0
    for item in items
        at = item isa Symbol ? at + 1 : item
    end
    return at
end
println(Any[count_from(Any[:a, :b]), count_from(Any[2.5, :a]), count_from(Any[:a, "x"])])

# A loop is built for the collection that it has met, and still takes any other.
function summed(cell)
    total = 0
    for x in cell.value
        x == 4 && break
        total += x
    end
    return total
end
warm(summed, Cell(Any[1, 2]))
println([summed(Cell(items)) for items in Any[Any[3, 4, 5], 1:3, (2, 5), Set([7]), 6, Any[]]])

# Any one of several guesses in a row may fail, also inside a tuple, a loop or a `try`.
function mixed(a, b, c)
    total = 0
    for i in 1:3
        try
            total += (a.value + i) * (b.value - i) + get(Dict((1, 2) => 5), (c.value + 0, 2), 0)
        catch e
            total -= 100
        end
    end
    return total
end
choices = Any[1, 2.5, 0x02, "text"]
println([mixed(Cell(a), Cell(b), Cell(c)) for a in choices for b in choices for c in (1, 1.0)])

# prints: Real[-2.5, 4.0, 7, 0xff, -1.5f0]
# prints: 0x09 -2.5
# prints: -1.5f0 -2.5
# prints: 4 -2.5
# prints: -2 -2.5
# prints: -1 -2.5
# prints: MethodError
# prints: 5
# prints: 23
# prints: 291.92926
# prints: Any[1.4142135623730951, "2", 2.0f0, 0x02]
# prints: (2, 8, 3)
# prints: (1, DivideError) 0x01
# prints: AbstractFloat[0.5f0, 1.5, 2.5, 3.5]
# prints: Any[2, 3.5, "x"]
# prints: [3, 6, 7, 7, 6, 0]
# prints: Real[4, 4, 17.5, 17.5, 13, 13, -300, -300, -0.5, -0.5, 19.75, 19.75, 13.0, 13.0, -300, -300, 1, 1, 19.0, 19.0, 13, 13, -300, -300, -300, -300, -300, -300, -300, -300, -300, -300]
