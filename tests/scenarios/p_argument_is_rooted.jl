# An object that is itself an argument needs no GC.@preserve. The call keeps it until it returns,
# through any collection in a callback.
# expect: ok
# julia: ok
# rule: 3, 17
# report: go 45364
const lib = ENV["NATIVES"]

mutable struct Context
    closed::Bool
end
@noinline open_context() = finalizer(c -> c.closed = true, Context(false))

function callback(context::Context, x::Cint)::Cint
    GC.gc()
    return context.closed
end

function main()
    f = @cfunction(callback, Cint, (Ref{Context}, Cint))
    @ccall gc_safe=true lib.nat_call_userdata(f::Ptr{Cvoid}, open_context()::Any, 0::Cint)::Cint
end

println(main() == 0 ? "open" : "closed")  # prints: open
