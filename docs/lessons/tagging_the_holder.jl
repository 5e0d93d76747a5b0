# The occupancy query is tagged now, and its callback does not even collect. The main task does.
include("driver.jl")

const in_callback = Threads.Atomic{Bool}(false)
const allocating, collected = Threads.Atomic{Bool}(false), Threads.Atomic{Bool}(false)

function shared_memory(threads::Cint)::Csize_t
    in_callback[] = true
    while !collected[]  # It stands for any script code that takes a while.
    end
    return 0
end

function block_size()
    callback = @cfunction(shared_memory, Csize_t, (Cint,))
    grid, block = Ref{Cint}(0), Ref{Cint}(0)
    check(@ccall gc_safe=true libcuda.cuOccupancyMaxPotentialBlockSize(grid::Ptr{Cint},
        block::Ptr{Cint}, kernel::Ptr{Cvoid}, callback::Ptr{Cvoid}, 0::Csize_t, 0::Cint)::Cint)
    return block[]
end

function allocate(announce)
    memory = Ref{UInt64}(0)
    allocating[] = announce
    check(@ccall libcuda.cuMemAlloc_v2(memory::Ptr{UInt64}, 1024::Csize_t)::Cint)
end

allocate(false)
holder = Threads.@spawn (use_driver(); block_size())
waiter = Threads.@spawn begin
    use_driver()
    while !in_callback[]
        sleep(0.01)
    end
    allocate(true)
end
while !allocating[]
    sleep(0.05)
end
GC.gc()
collected[] = true
wait(waiter)
println("block size ", fetch(holder))
