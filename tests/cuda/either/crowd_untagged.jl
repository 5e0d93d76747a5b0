# Without the tag, the same program meets the historical deadlock.
# expect: deadlock
# flags: -t 8 --gc-safe=never
include("../crowd.jl")
main(1_000_000)
