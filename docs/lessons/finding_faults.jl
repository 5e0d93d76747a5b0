# Two tasks add to a log under a native lock. Nothing forces an order or a collection.
const mutex = Libc.calloc(1, 64)
const entries = String[]

function add_entry(number)
    @ccall pthread_mutex_lock(mutex::Ptr{Cvoid})::Cint
    push!(entries, "entry $number")
    @ccall pthread_mutex_unlock(mutex::Ptr{Cvoid})::Cint
end

other = Threads.@spawn add_entry(1)
add_entry(2)
wait(other)
println(length(entries), " entries")
