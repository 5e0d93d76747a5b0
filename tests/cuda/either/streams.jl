# Work on a stream happens in order, and events order one stream after another.
# expect: ok
using CUDA

one, other = CuStream(flags=CUDA.STREAM_NON_BLOCKING), CuStream(flags=CUDA.STREAM_NON_BLOCKING)
go, seen, marker = Base.Event(), Symbol[], CuEvent()
CUDA.launch(stream=one) do
    wait(go)
    GC.gc()
    push!(seen, :first)
end
record(marker, one)
CUDA.wait(marker, other)
CUDA.launch(() -> push!(seen, :second); stream=other)
println(CUDA.isdone(one), " ", CUDA.isdone(marker), " ", seen)  # prints: false false Symbol[]
notify(go)
synchronize(other)
println(CUDA.isdone(marker), " ", seen)  # prints: true [:first, :second]

@assert (CUDA.@elapsed CUDA.zeros(100)) >= 0
@assert stream() === stream() !== fetch(Threads.@spawn stream())
@assert stream!(stream, one) === one !== stream()
@assert fetch(Threads.@spawn context()) === context()

# An array that another task has filled, on its own stream, arrives finished.
println(sum(fetch(Threads.@spawn CUDA.fill(Int32(2), 1_000_000))))  # prints: 2000000
