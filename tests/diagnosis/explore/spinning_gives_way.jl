# A task that spins lets the others run.
# expect: ok
# command: explore
# flags: --schedules 20

const ready = Threads.Atomic{Bool}(false)
t = Threads.@spawn (sleep(0.01); ready[] = true)
while !ready[]
end
