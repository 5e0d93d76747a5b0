# A task spins until a flag is set, and the main task collects before it sets that flag.
const spinning, done = Threads.Atomic{Bool}(false), Threads.Atomic{Bool}(false)

function spin()
    spinning[] = true
    while !done[]
    end
end

task = Threads.@spawn spin()
while !spinning[]
    sleep(0.01)
end
GC.gc()
done[] = true
wait(task)
println("done")
