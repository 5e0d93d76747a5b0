# The program ends while a task is still blocked in a tagged call. Finalizers run, and the process
# does not wait for the task.
# expect: ok
# julia: ok
# rule: 14, 24
# report: cpython 137735
const lib = ENV["NATIVES"]
await(s) = @ccall gc_safe=true lib.nat_wait(s::Cint)::Cvoid

mutable struct Handle end
const handle = finalizer(_ -> @ccall(puts("finalized"::Cstring)::Cint), Handle())

Threads.@spawn @ccall gc_safe=true lib.nat_post_then_wait(0::Cint, 1::Cint)::Cvoid
await(0)
# prints: finalized
