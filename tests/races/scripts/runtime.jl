# Tasks misuse the runtime's own objects at once: finalizers, weak references, tasks and locks.
# expect: ok
# flags: -t 8
include("../racing.jl")

const target, weak = Ref(Ref("1")), WeakRef()
race(
    i -> target[] = finalizer(x -> inspect(x[]), Ref(string(i))),
    i -> i % 4 == 0 && finalizer(x -> (target[] = x), target[]),
    i -> finalize(target[]),
    i -> finalize(target[]),
    i -> weak.value = i % 2 == 0 ? target[] : Ref(string(i)),
    i -> inspect(something(weak.value, Ref("1"))[]),
)

# Of all who schedule one task, only one may start it.
const starts, scheduled = Threads.Atomic{Int}(0), Threads.Atomic{Int}(0)
new_task() = Task(() -> (Threads.atomic_add!(starts, 1); "1"))
const pending = Ref(new_task())
function start_pending(_)
    task = pending[]
    schedule(task)
    Threads.atomic_add!(scheduled, 1)
    pending[] = new_task()
    try
        inspect(fetch(task))
    catch
        insist(false)
    end
end
race(start_pending, start_pending, start_pending)
@assert starts[] == scheduled[]

# Anyone may unlock a spin lock, so two may do so at once. It must still be free in the end.
const guard = Threads.SpinLock()
race(i -> trylock(guard), i -> unlock(guard), i -> unlock(guard), i -> trylock(guard) && unlock(guard))
islocked(guard) && unlock(guard)
@assert !islocked(guard)

# Names, types and callbacks are made under the compiler's lock.
race(
    i -> insist(Symbol("name", i % 500) === Symbol("name", i % 500)),
    i -> insist(string(Symbol("name", i % 500)) == "name$(i % 500)"),
    i -> i % 16 == 0 && insist(Val(i % 200) isa Val{i % 200}),
    i -> i % 16 == 0 && inspect(ntuple(string, i % 7)),
    i -> i % 16 == 0 && (callback = @cfunction($(x -> x + i), Int, (Int,)); insist(ccall(callback.ptr, Int, (Int,), 1) == 1 + i); finalize(callback)),
)
println("survived")  # prints: survived
