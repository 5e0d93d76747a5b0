# A common lock keeps the two orders apart.
# expect: ok
# command: check

const a, b, gate = ReentrantLock(), ReentrantLock(), ReentrantLock()
both(first, second) = @lock first @lock second nothing
@lock gate both(a, b)
@lock gate both(b, a)
