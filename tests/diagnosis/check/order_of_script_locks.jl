# Two locks are taken in both orders, at different times.
# expect: hazard lock-order
# command: check

const a, b = ReentrantLock(), ReentrantLock()
both(first, second) = @lock first @lock second nothing
both(a, b)
both(b, a)
