# The author tagged the calls of the task that collects under the lock, and it still hangs.
# expect: ok
# command: explore
# flags: --schedules 50
const mutex = Libc.calloc(1, 64)

function compact()
    @ccall gc_safe=true pthread_mutex_lock(mutex::Ptr{Cvoid})::Cint
    sleep(0.02)
    GC.gc()
    @ccall gc_safe=true pthread_mutex_unlock(mutex::Ptr{Cvoid})::Cint
end

function look_up()
    sleep(0.01)
    @ccall gc_safe=true pthread_mutex_lock(mutex::Ptr{Cvoid})::Cint
    @ccall pthread_mutex_unlock(mutex::Ptr{Cvoid})::Cint
end

foreach(wait, [Threads.@spawn(compact()), Threads.@spawn(look_up())])
