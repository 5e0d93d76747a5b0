# Tasks, locks, channels, events, atomics and the collector's interface.
using Base.Threads

println(fetch(@spawn 6 * 7), " ", fetch(3))
task = Task(() -> :ran)
print(istaskstarted(task), " ")
wait(schedule(task))
println(istaskdone(task), " ", istaskfailed(task), " ", fetch(task))

failed = @spawn throw(KeyError(:gone))
try
    wait(failed)
catch e
    println(typeof(e), " ", e.task.exception, " ", istaskfailed(failed), " ", failed.state)
end
try
    @sync for i in 1:3
        @spawn i == 2 || error("task $i")
    end
catch e
    println(typeof(e), " ", length(e), " ", [x.task.exception.msg for x in e.exceptions])
end

for guard in (ReentrantLock(), SpinLock())
    total = Ref(0)
    @threads for i in 1:400
        @lock guard total[] += i
    end
    println(total[], " ", islocked(guard), " ", trylock(guard), " ", fetch(@spawn trylock(guard)))
    unlock(guard)
end
nested = ReentrantLock()
println(lock(() -> lock(() -> islocked(nested), nested), nested), " ", islocked(nested))
try
    unlock(nested)
catch e
    println(typeof(e))
end

whole, real = Atomic{Int32}(5), Atomic{Float64}(0)
@threads for _ in 1:100
    atomic_add!(whole, Int32(2))
    atomic_add!(real, 0.5)
end
println((whole[], real[], atomic_cas!(whole, Int32(205), Int32(-1)), atomic_xchg!(whole, Int32(7))))
println((atomic_max!(whole, Int32(9)), atomic_sub!(whole, Int32(10)), whole[]))

for size in (0, 1, 100)
    channel = Channel{Int}(size)
    @spawn begin
        foreach(i -> put!(channel, i), 1:20)
        close(channel)
    end
    print(sum(channel), " ", isopen(channel), " ")
end
println(collect(Channel{String}(c -> foreach(w -> put!(c, w), ["a", "b"]))))
buffered = Channel{Float64}(2)
put!(buffered, 1)
println((isready(buffered), fetch(buffered), take!(buffered), isready(buffered), eltype(buffered)))
close(buffered)
try
    put!(buffered, 2)
catch e
    println(typeof(e), " ", e.state)
end
try
    take!(Channel(_ -> error("producer")))
catch e
    println(typeof(e))
end

gate, passed = Event(), Atomic{Int}(0)
waiters = [@spawn (wait(gate); atomic_add!(passed, 1)) for _ in 1:10]
print(passed[], " ")
notify(gate)
foreach(wait, waiters)
println(passed[])

condition, ready = Threads.Condition(), Ref(false)
sleeper = @spawn @lock condition begin
    while !ready[]
        wait(condition)
    end
    :woken
end
@lock condition (ready[] = true; notify(condition))
println(fetch(sleeper))

semaphore, inside, most = Base.Semaphore(2), Atomic{Int}(0), Atomic{Int}(0)
@sync for _ in 1:12
    @spawn Base.acquire(semaphore) do
        atomic_max!(most, atomic_add!(inside, 1) + 1)
        yield()
        atomic_sub!(inside, 1)
    end
end
println(1 <= most[] <= 2, " ", timedwait(() -> true, 1), " ", current_task() === current_task())
task_local_storage(:name, "main")
println(task_local_storage(:name), " ", fetch(@spawn haskey(task_local_storage(), :name)))

mutable struct Resource
    id::Int
end
const closed = Int[]
resource = finalizer(r -> push!(closed, r.id), Resource(1))
finalize(resource)
finalize(resource)
@noinline abandon() = WeakRef(finalizer(r -> push!(closed, r.id), Resource(2)))
weak, kept = abandon(), WeakRef(resource)
GC.gc()
GC.gc()
println(closed, " ", weak.value, " ", kept.value === resource, " ", GC.enable(false), " ", GC.enable(true))

# prints: 42 3
# prints: false true false ran
# prints: TaskFailedException KeyError(:gone) true failed
# prints: CompositeException 2 ["task 1", "task 3"]
# prints: 80200 false true false
# prints: 80200 false true false
# prints: true false
# prints: ErrorException
# prints: (205, 50.0, 205, -1)
# prints: (7, 9, -1)
# prints: 210 false 210 false 210 false ["a", "b"]
# prints: (true, 1.0, 1.0, false, Float64)
# prints: InvalidStateException closed
# prints: TaskFailedException
# prints: 0 10
# prints: woken
# prints: true ok true
# prints: main false
# prints: [1, 2] nothing true true false
