# A binding checks a status and throws an error that it made earlier, so nothing is allocated. It
# does so before it leaves the region, which the handler would then run inside.
# expect: assertion work-in-safe-state
# julia: skip its release build does not assert, and may corrupt its heap
# rule: 9
# report: ObjectiveC.jl 43
const failure = ErrorException("the call failed")

function close_file(descriptor::Cint)
    state = @ccall jl_gc_safe_enter()::Int8
    status = @ccall close(descriptor::Cint)::Cint
    status == 0 || throw(failure)
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
end

try
    close_file(Cint(-1))
catch e
    println(e.msg)
end
