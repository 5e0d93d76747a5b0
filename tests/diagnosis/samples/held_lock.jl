# The script of held_lock-1.json: a preemption under a lock, and a forced collection.
# expect: deadlock unsafe-lock-wait
# command: explore
const mutex = Libc.calloc(1, 64)
const kept = Ref{Any}(nothing)
function holder()
    @ccall gc_safe=true pthread_mutex_lock(mutex::Ptr{Cvoid})::Cint
    kept[] = Ref(1)
    @ccall pthread_mutex_unlock(mutex::Ptr{Cvoid})::Cint
end
function waiter()
    @ccall pthread_mutex_lock(mutex::Ptr{Cvoid})::Cint  # advice: tag-gc-safe
    @ccall pthread_mutex_unlock(mutex::Ptr{Cvoid})::Cint
end
foreach(wait, [Threads.@spawn(holder()), Threads.@spawn(waiter())])
