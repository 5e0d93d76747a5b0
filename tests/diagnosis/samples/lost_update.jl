# The script of lost_update-1.json: one preemption, in a late turn of a loop.
# expect: error
# command: explore
const counter = Ref(0)
const turns = Ref(0)
function bump()
    for turn in 1:40
        turns[] = turn
        turn == 33 && (counter[] += 1)
    end
end
foreach(wait, [Threads.@spawn bump() for _ in 1:2])
println(counter[])  # prints: 1
@assert counter[] == 2
