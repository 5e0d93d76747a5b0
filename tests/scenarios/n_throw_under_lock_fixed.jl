# A callback fails under a native lock. It catches its error and keeps it, and the binding throws
# once C has returned. That is right on every runtime.
# expect: ok
# julia: ok
# rule: 13
# report: julia 28606
const lib = ENV["NATIVES"]

const failure = Ref{Any}(nothing)
validate(x) = throw(ArgumentError("bad value $x"))

function callback(x::Cint)::Cint
    try
        return validate(x)
    catch e
        failure[] = e
        return 0
    end
end

function call()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_locked(f::Ptr{Cvoid}, 3::Cint)::Cint
    failure[] === nothing || throw(failure[])
end

try
    call()
catch e
    println("caught ", e.msg)  # prints: caught bad value 3
end
@assert @ccall(lib.nat_is_locked()::Cint) == 0 "the lock leaked"
