# Types that change inside loops, handlers and recursion, which the specialiser must follow.

function drifting(n)
    x = 1
    for i in 1:n
        x = i % 4 == 1 ? x / 2 : i % 4 == 2 ? string(x) : i % 4 == 3 ? nothing : length("ab")
    end
    return x
end
println([drifting(n) for n in 0:5])

function rotate(n)
    a, b, c = 1, 2.0, "c"
    for _ in 1:n
        a, b, c = b, c, a
    end
    return (a, b, c)
end
println(rotate(0), rotate(1), rotate(2), rotate(3))

function wrapped(n)
    x = 0
    for _ in 1:n
        x = (x,)
    end
    return x
end
println(wrapped(6))
nest(x, n) = n == 0 ? x : nest([x], n - 1)
println(nest(1, 5))

function progress(fail_at)
    stage, local_text = 0, nothing
    try
        for i in 1:3
            stage = i == 2 ? 2.5 : i
            local_text = "step $i"
            i == fail_at && error("stop")
        end
        stage = :done
    catch
        return (stage, local_text, :caught)
    finally
        print("[", stage, "]")
    end
    return (stage, local_text)
end
println(progress(1), progress(2), progress(9))

function sometimes(flag)
    flag && (value = [1, 2])
    try
        return value
    catch e
        return typeof(e)
    end
end
println(sometimes(true), sometimes(false))

is_even(n) = n == 0 ? true : is_odd(n - 1)
is_odd(n) = n == 0 ? nothing : n == 1 ? 1.5 : is_even(n - 1)
println((is_even(4), is_even(1), is_odd(1), is_odd(2)))

function first_pair(v)
    best = nothing
    for (i, x) in enumerate(v)
        (best === nothing || x > best[2]) && (best = (i, x))
    end
    return best
end
println(first_pair(Int[]), first_pair([3, 9, 2]), first_pair(Any[3, 9.5, 0x02]))

# A wrong guess about a global or a captured variable only costs time.
step = 1
function add_steps(n)
    total = 0
    for i in 1:n
        total += step * i
        i == 2 && (global step = 0.5)
    end
    return total
end
println(add_steps(4), " ", add_steps(1))
items = [1, 2, 3]
function sum_items()
    total = 0
    for x in items
        total += x
    end
    return total
end
print(sum_items(), " ")
items = (1.5, 2)
print(sum_items(), " ")
items = 1:4
println(sum_items())

abstract type Animal end
struct Cat <: Animal end
struct Dog <: Animal
    size::Int
end
struct Bird{T} <: Animal
    song::T
end
noise(::Cat) = 1
noise(d::Dog) = d.size > 5 ? 2.5 : 2
noise(b::Bird) = b.song
chorus(animals) = [noise(a) for a in animals]
zoo = Animal[Cat(), Dog(9), Dog(1), Bird("la")]
println(chorus(zoo))
noise(::Cat) = :purr
noise(::Bird{String}) = 'b'
println(chorus(zoo))

# A new method or constant reaches code that was specialised before it.
helper(x) = 1
outer(x) = helper(x) + 1
middle(x) = outer(x) * 10
print(middle(1), " ")
helper(x::Int) = 5
print(middle(1), " ", middle(1.0), " ")
late() = defined_later + 1
try
    late()
catch e
    print(typeof(e), " ")
end
const defined_later = 41
println(late())

struct Chain
    value::Int
    rest::Union{Chain,Nothing}
end
function chain(n)
    list = nothing
    for i in 1:n
        list = Chain(i, list)
    end
    return list
end
println(chain(2), " ", chain(100) === chain(100))

mixed = (1, 2.0, "three", :four, '5')
println([mixed[i] for i in 5:-1:1], [getfield(Dog(3), f) for f in fieldnames(Dog)])
println([Val(i) for i in 1:2], +([1, 2, 3]...), max((i^2 for i in 1:4)...))

function narrow_loops()
    total = 0
    for i in typemax(Int8)-Int8(2):typemax(Int8), j in 0xfe:0xff
        total += Int(i) + Int(j)
    end
    for i in typemax(Int)-1:typemax(Int)
        total += 1
    end
    return total
end
println(narrow_loops(), " ", [(x ÷ 4, x % 4, x ÷ 1, x % 1) for x in (-9, -8, 9, typemin(Int))])

# Sizes that would take quadratic time or all of the C stack if handled simply.
struct Buffer
    bytes::NTuple{2000,UInt8}
end
buffers = [Buffer(ntuple(i -> UInt8((i + shift) % 256), 2000)) for shift in 1:2]
println(buffers[1].bytes[300], " ", sum(buffers[2].bytes))
by_type(::Val{n}) where {n} = n < 2 ? n : by_type(Val(n - 1)) + by_type(Val(n - 2))
println(by_type(Val(24)))

# prints: Any[1, 0.5, "0.5", nothing, 2, 1.0]
# prints: (1, 2.0, "c")(2.0, "c", 1)("c", 1, 2.0)(1, 2.0, "c")
# prints: ((((((0,),),),),),)
# prints: [[[[[1]]]]]
# prints: [1][2.5][done](1, "step 1", :caught)(2.5, "step 2", :caught)(:done, "step 3")
# prints: [1, 2]UndefVarError
# prints: (1.5, nothing, 1.5, nothing)
# prints: nothing(2, 9)(2, 9.5)
# prints: 6.5 0.5
# prints: 6 3.5 10
# prints: Any[1, 2.5, 2, "la"]
# prints: Any[:purr, 2.5, 2, 'b']
# prints: 20 60 20 UndefVarError 42
# prints: Chain(2, Chain(1, nothing)) true
# prints: Any['5', :four, "three", 2.0, 1][3]
# prints: Val[Val{1}(), Val{2}()]616
# prints: 2285 [(-2, -1, -9, 0), (-2, 0, -8, 0), (2, 1, 9, 0), (-2305843009213693952, 0, -9223372036854775808, 0)]
# prints: 45 250632
# prints: 46368
