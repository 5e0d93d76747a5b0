# A callback fails under a native lock. It throws. Julia unwinds through C and leaks the lock; here
# the callback returns zero, C unlocks, and the error is raised when the call returns.
# expect: ok
# julia: error
# rule: 13
# report: julia 28606
const lib = ENV["NATIVES"]

validate(x) = throw(ArgumentError("bad value $x"))

function callback(x::Cint)::Cint
    return validate(x)
end

function call()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_locked(f::Ptr{Cvoid}, 3::Cint)::Cint
end

try
    call()
catch e
    println("caught ", e.msg)  # prints: caught bad value 3
end
@assert @ccall(lib.nat_is_locked()::Cint) == 0 "the lock leaked"
