# The only thread waits on a semaphore, but another process can post it.
# expect: ok

const shared = @ccall mmap(C_NULL::Ptr{Cvoid}, 4096::Csize_t, 3::Cint, 0x21::Cint, (-1)::Cint,
    0::Int)::Ptr{Cvoid}
@ccall sem_init(shared::Ptr{Cvoid}, 1::Cint, 0::Cuint)::Cint
function main()
    if (@ccall fork()::Cint) == 0
        @ccall usleep(500_000::Cuint)::Cint
        @ccall sem_post(shared::Ptr{Cvoid})::Cint
        @ccall _exit(0::Cint)::Cvoid
    end
    return @ccall sem_wait(shared::Ptr{Cvoid})::Cint
end
println(main())  # prints: 0
