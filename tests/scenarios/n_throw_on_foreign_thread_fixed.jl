# A callback fails on a thread that C started, where no foreign call encloses it. It turns the
# failure into a status.
# expect: ok
# julia: ok
# rule: 13
# report: julia 28606
const lib = ENV["NATIVES"]

callback(x::Cint)::Cint = x > 0 ? x : 0

function call()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_on_new_thread(f::Ptr{Cvoid}, (-1)::Cint)::Cint
end

println(call())  # prints: 0
