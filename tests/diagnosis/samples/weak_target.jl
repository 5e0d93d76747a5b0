# The script of weak_target-1.json: two preemptions, and a collection at one allocation.
# expect: error
# command: explore

const phase = Threads.Atomic{Int}(0)
const kept = Ref{Any}(nothing)

function writer()
    phase[] = 1
    phase[] = 2
end

function reader()
    first, second = phase[], phase[]
    target = Ref(7)
    weak = WeakRef(target)
    if first == 1 && second == 2
        kept[] = Ref(0)
    else
        GC.@preserve target kept[] = Ref(0)
    end
    return weak.value !== nothing
end

w = Threads.@spawn writer()
r = Threads.@spawn reader()
wait(w)
@assert fetch(r)
