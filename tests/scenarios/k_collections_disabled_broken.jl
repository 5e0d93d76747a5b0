# Code switches collections off, and then makes more garbage than the heap may hold. Nothing can be
# freed, so it gets an error and not a hang.
# expect: ok
# julia: skip it has no hard heap limit
# flags: --heap-limit 16M
# rule: 16
# report: jdk 14931
const latest = Ref(UInt8[])

function churn()
    GC.enable(false)
    try
        for _ in 1:64
            latest[] = zeros(UInt8, 1 << 20)
        end
        return :finished
    catch e
        return typeof(e)
    finally
        GC.enable(true)
    end
end

println(churn())  # prints: OutOfMemoryError
