# Two tasks take a managed lock and a native one. Both take the managed one first, so neither can
# hold what the other needs next.
# expect: ok
# julia: ok
# rule: 22
# report: PythonCall.jl 627
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

const managed = ReentrantLock()
lock_native() = @ccall gc_safe=true lib.nat_lock()::Cvoid
unlock_native() = @ccall lib.nat_unlock()::Cvoid

function other()
    post(0)
    lock(managed)
    lock_native()
    unlock_native()
    unlock(managed)
end

lock(managed)
t = Threads.@spawn other()
await(0)
lock_native()
unlock_native()
unlock(managed)
wait(t)
println("done")  # prints: done
