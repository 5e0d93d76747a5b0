# A semaphore that another task posts is a hazard; one that the waiter posts is not.
# expect: hazard unsafe-thread-wait
# command: check
const lib = ENV["NATIVES"]

@ccall lib.nat_post_then_wait(1::Cint, 1::Cint)::Cvoid
wait(Threads.@spawn @ccall lib.nat_post(0::Cint)::Cvoid)
@ccall lib.nat_wait(0::Cint)::Cvoid  # advice: tag-gc-safe
