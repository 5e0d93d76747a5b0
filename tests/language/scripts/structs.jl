# Defining, comparing, changing and printing users' types.

abstract type Shape end
struct Circle <: Shape
    radius::Float64
end
struct Box{T<:Real,N} <: Shape
    sides::NTuple{N,T}
end
struct Empty <: Shape end
mutable struct Counter
    const name::String
    count::Int
    extra
    Counter(name) = new(name, 0)
end

shapes = [Circle(1), Box((1, 2)), Box((1f0,)), Empty()]
println(shapes, " ", [Circle(2)], " ", [Empty()], " ", [Box((1,)), Box((2.0,))])
println(Circle(1) == Circle(1), Circle(1) === Circle(1), Counter("a") == Counter("a"), Box((1,)) == Box((1.0,)))
println(Box{Int,2} <: Box{Int} <: Box <: Shape, " ", Box{Int,2} <: Box{<:Integer}, " ", supertype(Box{Int,2}), " ", Box{Int})
println(fieldnames(Counter), " ", isbitstype(Circle), " ", sizeof(Box{Int16,3}), " ", sizeof(Empty), " ", ismutable(Counter("")))

counter = Counter("hits")
counter.count += 2.0
println(counter, " ", isdefined(counter, :extra))
failures = [
    () -> counter.extra,
    () -> counter.name = "x",
    () -> counter.count = 0.5,
    () -> counter.missing,
    () -> shapes[1].radius = 2,
    () -> Circle("a"),
    () -> Circle(1, 2),
    () -> Box{String,1},
]
println([try f() catch e; typeof(e) end for f in failures])

counter.extra = [counter]
println(counter)

struct Celsius
    degrees::Float64
end
Base.convert(::Type{Celsius}, x::Real) = Celsius(x)
Base.getproperty(c::Celsius, name::Symbol) = name === :kelvin ? c.degrees + 273.15 : getfield(c, name)
Base.show(io::IO, c::Celsius) = print(io, c.degrees, get(io, :compact, false) ? "°" : " °C")
Base.show(io::IO, ::MIME"text/plain", c::Celsius) = print(io, "A temperature:\n  ", c)
readings = Celsius[20, 21.5]
push!(readings, 0)
println(readings, " ", readings[3].kelvin, " ", (readings[1], :a => readings[2]), " ", repr(readings[1]; context=:compact => true))
display(readings[1])
display(readings)

@enum Colour::UInt8 red = 1 green blue = 8
println(green, " ", Int(blue), " ", Colour(2), " ", instances(Colour), " ", [red], " ", red < blue, " ", Symbol(red), " ", Dict(red => 1))

@kwdef struct Options{T}
    size::T = 2
    name::String = "n$size"
end
println(Options(), " ", Options(size=1.5), " ", Options{Float32}(name=""))

# prints: Shape[Circle(1.0), Box{Int64, 2}((1, 2)), Box{Float32, 1}((1.0f0,)), Empty()] Circle[Circle(2.0)] [Empty()] Box{T, 1} where T<:Real[Box{Int64, 1}((1,)), Box{Float64, 1}((2.0,))]
# prints: truetruefalsefalse
# prints: true true Shape Box{Int64}
# prints: (:name, :count, :extra) true 6 0 true
# prints: Counter("hits", 2, #undef) false
# prints: DataType[UndefRefError, ErrorException, InexactError, FieldError, ErrorException, MethodError, MethodError, TypeError]
# prints: Counter("hits", 2, Counter[Counter(#= circular reference @-2 =#)])
# prints: Celsius[20.0 °C, 21.5 °C, 0.0 °C] 273.15 (20.0 °C, :a => 21.5 °C) 20.0°
# prints: A temperature:
# prints:   20.0 °C
# prints: 3-element Vector{Celsius}:
# prints:  20.0 °C
# prints:  21.5 °C
# prints:  0.0 °C
# prints: green 8 green (red, green, blue) Colour[red] true red Dict{Colour, Int64}(red => 1)
# prints: Options{Int64}(2, "n2") Options{Float64}(1.5, "n1.5") Options{Float32}(2.0f0, "")
