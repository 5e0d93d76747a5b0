# A binding checks a status and throws an error that it made earlier, so nothing is allocated. It
# leaves the region first.
# expect: ok
# julia: ok
# rule: 9
# report: ObjectiveC.jl 43
const failure = ErrorException("the call failed")

function close_file(descriptor::Cint)
    state = @ccall jl_gc_safe_enter()::Int8
    status = @ccall close(descriptor::Cint)::Cint
    @ccall jl_gc_safe_leave(state::Int8)::Cvoid
    status == 0 || throw(failure)
end

try
    close_file(Cint(-1))
catch e
    println(e.msg)  # prints: the call failed
end
