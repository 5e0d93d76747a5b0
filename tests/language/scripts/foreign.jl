# Pointers, references, conversions and callbacks, on the C library alone.
using Libdl

mutable struct TimeValue
    seconds::Clong
    microseconds::Clong
end
now = TimeValue(0, 0)
println(ccall(:gettimeofday, Cint, (Ref{TimeValue}, Ptr{Cvoid}), now, C_NULL), " ", now.seconds > 0)

struct Quotient
    quot::Cint
    rem::Cint
end
println(@ccall(div(17::Cint, 5::Cint)::Quotient), " ", @ccall(ldiv((-17)::Clong, 5::Clong)::NTuple{2,Clong}))
exponent = Ref{Cint}()
println(@ccall(frexp(24.0::Cdouble, exponent::Ref{Cint})::Cdouble), " ", exponent[], " ", @ccall(ldexpf(1.5f0::Cfloat, 2::Cint)::Cfloat))

text, rest = "123abc", Ref{Ptr{UInt8}}()
GC.@preserve text begin
    number = @ccall strtol(text::Cstring, rest::Ptr{Ptr{UInt8}}, 10::Cint)::Clong
    println(number, " ", unsafe_string(rest[]), " ", rest[] - pointer(text), " ", unsafe_string(pointer(text, 2), 3))
end
println(@ccall(strlen(:symbol::Cstring)::Csize_t), " ", @ccall(strlen(SubString("hello", 2, 3)::Cstring)::Csize_t))
println(@ccall(getenv("NO_SUCH_VARIABLE"::Cstring)::Cstring) == C_NULL)

Libc.errno(0)
println(@ccall(close((-1)::Cint)::Cint), " ", Libc.errno() == Libc.EBADF, " ", Libc.strerror(Libc.ENOENT))
try
    systemerror("close", @ccall(close((-1)::Cint)::Cint) != 0)
catch e
    println(sprint(showerror, e))
end

memory = Ptr{Int16}(Libc.malloc(8))
foreach(i -> unsafe_store!(memory, -i, i), 1:4)
wrapped = unsafe_wrap(Array, memory, 4)
wrapped[2] = 50
copied = zeros(Int16, 3)
GC.@preserve copied unsafe_copyto!(pointer(copied), memory + 2, 3)
println(wrapped, " ", unsafe_load(memory, 2), " ", copied, " ", unsafe_load(Ptr{Quotient}(memory)).quot)
Libc.free(memory)

bytes = zeros(UInt8, 6)
@ccall memset(Ref(bytes, 3)::Ptr{UInt8}, 7::Cint, 2::Csize_t)::Ptr{Cvoid}
println(bytes, " ", unsafe_pointer_to_objref(pointer_from_objref(now)) === now)
println(unsafe_load(Ptr{TimeValue}(pointer_from_objref(now))).seconds == now.seconds)

@enum Sign::Cint minus = -1 plus = 1
println(ccall(:abs, Sign, (Sign,), minus), " ", ccall(:toupper, Cint, (Cint,), 'a'))

struct Descriptor
    number::Int
end
Base.cconvert(::Type{Cint}, d::Descriptor) = Cint(d.number)
println(@ccall abs(Descriptor(-4)::Cint)::Cint)

library = dlopen("libm.so.6")
cube_root = dlsym(library, :cbrt)
println(ccall(cube_root, Cdouble, (Cdouble,), 27), " ", @ccall($cube_root(8::Cdouble)::Cdouble))
println(dlsym(library, :no_such; throw_error=false), " ", dlopen("libno_such"; throw_error=false), " ", dlclose(library))
println(unsafe_load(cglobal((:signgam, "libm.so.6"), Cint)))

by_text(a::Ptr{Cstring}, b::Ptr{Cstring}) = @ccall strcmp(unsafe_load(a)::Cstring, unsafe_load(b)::Cstring)::Cint
words = ["pear", "apple", "fig"]
GC.@preserve words begin
    pointers = pointer.(words)
    @ccall qsort(pointers::Ptr{Ptr{UInt8}}, 3::Csize_t, 8::Csize_t, @cfunction(by_text, Cint, (Ptr{Cstring}, Ptr{Cstring}))::Ptr{Cvoid})::Cvoid
    println(unsafe_string.(pointers))
end

# More closures than there are precompiled entry points.
adders = [@cfunction($(x -> x + i), Int, (Int,)) for i in 1:300]
println(GC.@preserve adders sum(f -> ccall(Base.unsafe_convert(Ptr{Cvoid}, f), Int, (Int,), 1), adders))

halve(x) = x / 2
swap(q::Quotient) = Quotient(q.rem, q.quot)
wrap(x) = Any[x]
halver = @cfunction(halve, Cfloat, (Cfloat,))
println(ccall(halver, Cfloat, (Cfloat,), 3), " ", ccall(@cfunction(swap, Quotient, (Quotient,)), Quotient, (Quotient,), Quotient(1, 2)))
println(ccall(@cfunction(wrap, Any, (Any,)), Any, (Any,), "object"))
try
    ccall(@cfunction(halve, Cint, (Cint,)), Cint, (Cint,), 4)
catch e
    println(typeof(e))
end
try
    ccall(Ref(C_NULL)[], Cvoid, ())
catch e
    println("a null function pointer is an error")
end

# prints: 0 true
# prints: Quotient(3, 2) (-3, -2)
# prints: 0.75 5 6.0
# prints: 123 abc 3 23a
# prints: 6 2
# prints: true
# prints: -1 true No such file or directory
# prints: SystemError: close: Bad file descriptor
# prints: Int16[-1, 50, -3, -4] 50 Int16[50, -3, -4] 3342335
# prints: UInt8[0x00, 0x00, 0x07, 0x07, 0x00, 0x00] true
# prints: true
# prints: plus 65
# prints: 4
# prints: 3.0000000000000004 2.0
# prints: nothing nothing true
# prints: 0
# prints: ["apple", "fig", "pear"]
# prints: 45450
# prints: 1.5 Quotient(2, 1)
# prints: Any["object"]
# prints: TypeError
# prints: a null function pointer is an error

# Structs of two words, in each mix of registers.
flip(pair) = (pair[2], pair[1])
function flipped(x::Tuple{Int,Int})
    callback = @cfunction(flip, Tuple{Int,Int}, (Tuple{Int,Int},))
    return ccall(callback, Tuple{Int,Int}, (Tuple{Int,Int},), x)
end
function flipped(x::Tuple{Int,Cdouble})
    callback = @cfunction(flip, Tuple{Cdouble,Int}, (Tuple{Int,Cdouble},))
    return ccall(callback, Tuple{Cdouble,Int}, (Tuple{Int,Cdouble},), x)
end
function flipped(x::Tuple{Cdouble,Int})
    callback = @cfunction(flip, Tuple{Int,Cdouble}, (Tuple{Cdouble,Int},))
    return ccall(callback, Tuple{Int,Cdouble}, (Tuple{Cdouble,Int},), x)
end
function flipped(x::Tuple{Cdouble,Cdouble})
    callback = @cfunction(flip, Tuple{Cdouble,Cdouble}, (Tuple{Cdouble,Cdouble},))
    return ccall(callback, Tuple{Cdouble,Cdouble}, (Tuple{Cdouble,Cdouble},), x)
end
println(flipped((1, 2)), flipped((1.5, 2)), flipped((1, 2.5)), flipped((1.5, 2.5)))
# prints: (2, 1)(2, 1.5)(2.5, 1)(2.5, 1.5)
