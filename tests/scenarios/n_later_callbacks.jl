# Once a callback has thrown, the later callbacks of that call do not run, just as if the error had
# unwound through C.
# expect: ok
# julia: ok
# rule: 13
# report: julia 28606
const lib = ENV["NATIVES"]

const seen = Int[]

function callback(x::Cint)::Cint
    push!(seen, x)
    return x < 2 ? x : error("stopped at $x")
end

function call()
    f = @cfunction(callback, Cint, (Cint,))
    @ccall lib.nat_call_repeatedly(f::Ptr{Cvoid}, 5::Cint)::Cint
end

try
    call()
catch e
    println(e.msg, " after ", seen)  # prints: stopped at 2 after [1, 2]
end
