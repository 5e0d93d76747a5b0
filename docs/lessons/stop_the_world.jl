# Two tasks keep passing a treasure from one hand to the other, and the main task collects.
const juggling, done = Threads.Atomic{Int}(0), Threads.Atomic{Bool}(false)

function juggle(name)
    left, right = Ref("the treasure of $name"), Ref("")
    Threads.atomic_add!(juggling, 1)
    while !done[]
        left[], right[] = right[], left[]
    end
    return left[] * right[]
end

tasks = [Threads.@spawn juggle(name) for name in ("Ada", "Max")]
while juggling[] < 2
    sleep(0.05)
end
GC.gc()
done[] = true
foreach(task -> println(fetch(task), " is safe"), tasks)
