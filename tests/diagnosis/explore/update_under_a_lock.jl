# The same, under a lock.
# expect: ok
# command: explore
# flags: --schedules 200

const counter, guard = Ref(0), ReentrantLock()
bump() = @lock guard counter[] += 1
@sync for _ in 1:2
    Threads.@spawn bump()
end
@assert counter[] == 2
