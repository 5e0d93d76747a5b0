# Every call is GC-safe, so a crowd of tasks neither hangs nor leaks. It runs 10,000 rounds in all,
# or $ROUNDS for each task.
# expect: ok
# flags: -t 8
include("../crowd.jl")
main(parse(Int, get(ENV, "ROUNDS", "1250")))  # prints: bytes in arrays: 0, lost: 0
