# One task asks the CUDA driver for a good block size, while another allocates device memory.
include("driver.jl")

# These two only force the unlucky order, which a real program meets by chance.
const in_callback, allocating = Threads.Atomic{Bool}(false), Threads.Atomic{Bool}(false)

function shared_memory(threads::Cint)::Csize_t  # The driver calls this with its lock held.
    in_callback[] = true
    while !allocating[]
        sleep(0.03)
    end
    GC.gc()  # Any allocation could do the same.
    return 0
end

function block_size()
    callback = @cfunction(shared_memory, Csize_t, (Cint,))
    grid, block = Ref{Cint}(0), Ref{Cint}(0)
    use_driver()
    check(@ccall libcuda.cuOccupancyMaxPotentialBlockSize(grid::Ptr{Cint}, block::Ptr{Cint},
        kernel::Ptr{Cvoid}, callback::Ptr{Cvoid}, 0::Csize_t, 0::Cint)::Cint)
    return block[]
end

function allocate(announce)
    memory = Ref{UInt64}(0)
    allocating[] = announce
    check(@ccall libcuda.cuMemAlloc_v2(memory::Ptr{UInt64}, 1024::Csize_t)::Cint)
end

allocate(false)  # A first call looks its symbol up, which is a safepoint.
query = Threads.@spawn block_size()
while !in_callback[]
    sleep(0.01)
end
allocate(true)
println("block size ", fetch(query))
