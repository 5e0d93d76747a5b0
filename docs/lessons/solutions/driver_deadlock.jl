# The callback only builds a string, and the other task makes a stream. A plain run nearly always
# finishes, and `check` still objects. Tag every call that can wait for the driver's lock.
# expect: ok
# command: check
# flags: --cuda=simulated
include("../driver.jl")

const asked = String[]

function shared_memory(threads::Cint)::Csize_t
    push!(asked, "$threads threads")
    return 0
end

function block_size()
    callback = @cfunction(shared_memory, Csize_t, (Cint,))
    grid, block = Ref{Cint}(0), Ref{Cint}(0)
    check(@ccall gc_safe=true libcuda.cuOccupancyMaxPotentialBlockSize(grid::Ptr{Cint},
        block::Ptr{Cint}, kernel::Ptr{Cvoid}, callback::Ptr{Cvoid}, 0::Csize_t, 0::Cint)::Cint)
    return block[]
end

function new_stream()
    use_driver()
    return handle_from(out -> @ccall gc_safe=true libcuda.cuStreamCreate(out::Ptr{Ptr{Cvoid}}, 0::Cuint)::Cint)
end

stream = Threads.@spawn new_stream()
println(block_size() > 0, " ", fetch(stream) != C_NULL)  # prints: true true
