# Tasks overwrite fields, captured variables and globals: references, inline structs and unions.
# expect: ok
# flags: -t 8
include("../racing.jl")

struct Inline
    text::String
    number::Int
    either::Union{Int,String,Nothing}
    list::Vector{Int}
end
inspect(x::Inline) = inspect((x.text, x.either, x.list))

mutable struct Holder
    anything::Any
    inline::Inline
    nested::Tuple{Int8,Inline,String}
    bits_or_reference::Union{Float64,String}
    optional::Union{Inline,Nothing}
    late::Inline
    Holder() = new(1, inline(1), (1, inline(1), "1"), 1.0, nothing)
end

either(i) = (typemax(Int) - i, string(i), nothing)[1+i%3]
inline(i) = Inline(string(i), i, either(i), [i])

function overwrite(holder, i)
    holder.anything = i % 2 == 0 ? inline(i) : either(i)
    holder.inline = holder.late = inline(i)
    holder.nested = (i % Int8, inline(i), string(i))
    holder.bits_or_reference = i % 2 == 0 ? 1.0e300 / i : string(i)
    holder.optional = i % 2 == 0 ? inline(i) : nothing
end
look(holder) = inspect((holder.anything, holder.inline, holder.nested, holder.bits_or_reference, holder.optional, holder.late))

# A new holder's last field is undefined, and a reader may find it half written.
const current = Ref(Holder())
race(
    i -> overwrite(current[], i),
    i -> overwrite(current[], i + 1),
    i -> i % 4 == 0 && (current[] = Holder()),
    i -> look(current[]),
    i -> inspect(getfield(current[], 1 + i % 6)),
    i -> i % 16 == 0 && (look(deepcopy(current[])); hash(current[].inline); current[].inline === current[].late),
)

untyped, total = 1, 0
typed::Union{Int,String,Nothing} = 1
whole::Inline = inline(1)
next(x) = x isa Int ? x + 1 : x isa String ? x * "1" : x
function captured()
    shared = 1
    return (i -> shared = i % 2 == 0 ? either(i) : inline(i), i -> inspect(next(shared)))
end
race(
    i -> (global untyped = i % 2 == 0 ? either(i) : 0.5),
    i -> (global typed = either(i); global whole = inline(i)),
    i -> inspect((next(untyped), next(typed), whole)),
    i -> (global total += untyped isa Float64 ? 0.5 : 1; i % 8 == 0 && (total = 0)),
    captured()...,
)
println("survived")  # prints: survived
