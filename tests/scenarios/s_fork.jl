# C forks while another task is GC-unsafe, and the child calls back and collects. That task has no
# thread in the child, and will never reach a safepoint there. The child ends all the same.
# expect: ok
# julia: hangs
# explore: skip the search cannot follow a forked child
# rule: 23
# report: mmtk-core 1054
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const stop = Threads.Atomic{Bool}(false)

function spin()
    post(0)
    while !stop[]
        GC.safepoint()
    end
end

function in_child(x::Cint)::Cint
    GC.gc()
    return x
end

function fork_and_wait()
    f = @cfunction(in_child, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call_in_forked_child(f::Ptr{Cvoid})::Cint
end

t = Threads.@spawn spin()
await(0)
status = fork_and_wait()
stop[] = true
wait(t)
println(0 <= status < 128 ? "the child exited" : "the child crashed")  # prints: the child exited
