# Another task posts the semaphore that the main task waits for.
# expect: ok
# julia: ok
# rule: 22
# report: Metal.jl 412
const lib = ENV["NATIVES"]
post(s) = @ccall lib.nat_post(s::Cint)::Cvoid

println("started")  # prints: started
Threads.@spawn post(0)
@ccall gc_safe=true lib.nat_wait(0::Cint)::Cvoid
