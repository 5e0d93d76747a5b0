# Sleeping is the runtime's work, and it goes safe by itself. It needs no region around it.
# expect: ok
# julia: ok
# rule: 6, 9
# report: ObjectiveC.jl 43
function pause()
    sleep(0.001)
end

pause()
println("awake")  # prints: awake
