# An hour of sleep, in script code and in C, takes no time.
# expect: ok
# command: explore
# flags: --schedules 20
const lib = ENV["NATIVES"]

began = time()
t = Threads.@spawn @ccall gc_safe=true lib.nat_sleep_ms(1_800_000::Cint)::Cvoid
wait(t)
sleep(1800)
@assert 3600 <= time() - began < 3601
