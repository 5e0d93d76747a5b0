# A worker waits in C for its job, and the main task collects before it posts one. Tag one call.
# expect: ok
# command: explore
# flags: --schedules 50
const jobs = Libc.malloc(64)
@ccall sem_init(jobs::Ptr{Cvoid}, 0::Cint, 0::Cuint)::Cint

worker = Threads.@spawn @ccall gc_safe=true sem_wait(jobs::Ptr{Cvoid})::Cint
sleep(0.01)
GC.gc()
@ccall sem_post(jobs::Ptr{Cvoid})::Cint
wait(worker)
