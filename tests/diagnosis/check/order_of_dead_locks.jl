# New locks that reuse dead ones' memory form no cycle with them.
# expect: ok
# command: check

@noinline function nest(flipped)
    a, b = ReentrantLock(), ReentrantLock()
    first, second = flipped ? (b, a) : (a, b)
    @lock first @lock second nothing
end
for round in 1:6
    nest(isodd(round))
    GC.gc()
end
