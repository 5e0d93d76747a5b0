using Base.Threads
using Base: @kwdef, RefValue
import Base: +, show

x, v = 3, [1, 2]
@show x 2x + 1 v[end] (a = 1, b = "s") x > 1 && !isempty(v) sum(i^2 for i in v) v .+ 1.5
y = @show(-(x + 1)) + 1
@show y "a $x" :s 'c' 0x0f 1e-7 Dict{Int,Int}() 1:2:x x isa Int Base.:+(1, 2)

message(f) = try
    f()
catch e
    e.msg
end
println(message(() -> @assert x == 2 * length(v)))
println(message(() -> @assert x < 0 "x is $x"))
@assert true error("never evaluated")

# A macro's own variables never meet the caller's.
start, value, held, task, lock = 1, 2, 3, 4, ReentrantLock()
seconds = @elapsed total = start + value
println(seconds isa Float64, total, (@timed value + 1).value, @lock lock held + task)
println(@something(nothing, Some(1), error("never evaluated")), @__LINE__)

function first_even(items, guard)
    @lock guard @inbounds for item in items
        iseven(item) && return item
    end
end
println(first_even([1, 2], lock), islocked(lock))

results = zeros(Int, 10)
@sync for i in 1:5
    @spawn results[i] = i
end
@threads for i in 6:10
    results[i] = i
end
println(results)
@threads :static for (i, square) in [(1, 1), (2, 4)]
    results[i] = -square
end
@threads for _ in 1:0
    error("never run")
end
counter = Atomic{Int}(0)
@sync @spawn begin
    foreach(_ -> @spawn(atomic_add!(counter, 1)), 1:3)
end
println(results[1:2], counter[])
function snapshot()
    n = 1
    ready = Event()
    task = @spawn :default (wait(ready); ($n, n))
    n = 2
    notify(ready)
    return fetch(task)
end
println(snapshot())

@enum Color red green = 5 blue
@enum Flag::UInt8 begin
    off = 1 << 1
    on
end
println(red, " ", Int(blue), " ", Color(5), " ", instances(Color), " ", [red], " ", red < blue, " ", sizeof(Flag))
println(repr(on), " ", Integer(on), " ", Symbol(off), " ", typemax(Color), " ", Dict(red => 1)[red], " ", string.([off, on]))
println(message(() -> Color(1)), " ", red isa Enum{Int32}, " ", isbitstype(Color))
display(green)

@kwdef struct Options{T<:Real}
    name::String
    rate::T = 0.5
    twice = 2rate
end
Base.@kwdef mutable struct Counter
    const step::Int = 1
    count::Int = 0
end
println(Options(name = "a"), Options{Float32}(name = "b", rate = 1), Counter(count = 2.0), Counter(1, 1))

struct Money
    cents::Int
end
a::Money + b::Money = Money(a.cents + b.cents)
show(io::IO, m::Money) = print(io, m.cents, '¢')
String(m::Money) = "money"
println(Money(1) + Money(2) + Money(3), 1 + 2, String(Money(1)), RefValue(1)[])

"""
    twice(x)

A docstring, with $(1 + 1) in it.
"""
@inline twice(x) = 2x
"Another."
@noinline function thrice(@nospecialize(x))
    @inline
    return @noinline(twice(x)) + x
end
println(thrice(2))

# prints: x = 3
# prints: 2x + 1 = 7
# prints: v[end] = 2
# prints: (a = 1, b = "s") = (a = 1, b = "s")
# prints: x > 1 && !(isempty(v)) = true
# prints: sum((i ^ 2 for i = v)) = 5
# prints: v .+ 1.5 = [2.5, 3.5]
# prints: -((x + 1)) = -4
# prints: y = -3
# prints: "a $(x)" = "a 3"
# prints: :s = :s
# prints: 'c' = 'c'
# prints: 0x0f = 0x0f
# prints: 1.0e-7 = 1.0e-7
# prints: Dict{Int, Int}() = Dict{Int64, Int64}()
# prints: 1:2:x = 1:2:3
# prints: x isa Int = true
# prints: Base.:+(1, 2) = 3
# prints: x == 2 * length(v)
# prints: x is 3
# prints: true337
# prints: 123
# prints: 2false
# prints: [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]
# prints: [-1, -4]3
# prints: (1, 2)
# prints: red 6 green (red, green, blue) Color[red] true 1
# prints: on 3 off blue 1 ["off", "on"]
# prints: invalid value for Enum Color: 1 true true
# prints: green::Color = 5
# prints: Options{Float64}("a", 0.5, 1.0)Options{Float32}("b", 1.0f0, 2)Counter(1, 2)Counter(1, 1)
# prints: 6¢3money1
# prints: 6
