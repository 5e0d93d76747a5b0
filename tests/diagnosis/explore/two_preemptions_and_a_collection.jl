# The reader must see the writer's first phase and then its second; and a collection must fall on
# the one allocation at which the target is only weakly held.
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
