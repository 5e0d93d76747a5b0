# Two tasks sleep in C, and only one of the calls is tagged. The main task collects.
const done = Threads.Atomic{Bool}(false)

tagged() = @ccall gc_safe=true usleep(200_000::Cuint)::Cint
untagged() = @ccall usleep(100_000::Cuint)::Cint

function start(nap)
    napping = Threads.Atomic{Bool}(false)
    task = Threads.@spawn while !done[]
        napping[] = true
        nap()
    end
    while !napping[]
        sleep(0.01)
    end
    return task
end

tasks = [start(tagged), start(untagged)]
GC.gc()
done[] = true
foreach(wait, tasks)
