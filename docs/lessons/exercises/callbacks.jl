# C starts a thread, which calls back and collects, and the main task waits for that thread.
# expect: ok
# command: explore
# flags: --schedules 50
function work(::Ptr{Cvoid})::Ptr{Cvoid}
    GC.gc()
    return C_NULL
end

function run_on_a_c_thread()
    callback = @cfunction(work, Ptr{Cvoid}, (Ptr{Cvoid},))
    thread = Ref{Culong}(0)
    @ccall pthread_create(thread::Ptr{Culong}, C_NULL::Ptr{Cvoid}, callback::Ptr{Cvoid},
        C_NULL::Ptr{Cvoid})::Cint
    @ccall pthread_join(thread[]::Culong, C_NULL::Ptr{Cvoid})::Cint
end

run_on_a_c_thread()
