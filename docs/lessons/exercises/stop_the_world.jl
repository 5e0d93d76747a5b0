# Someone disliked the pauses, and turned the collector off. Let this finish within its limit.
# expect: ok
# flags: --heap-limit 32M
function total()
    GC.enable(false)
    return sum(length(zeros(1000)) for _ in 1:20_000)
end

println(total())  # prints: 20000000
