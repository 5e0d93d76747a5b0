# A record is closed by its finalizer, under the lock that `append` holds while it collects. Mend
# `append`, so that the record is still closed by the time that it returns.
# expect: ok
const mutex = Libc.calloc(1, 64)
take() = @ccall gc_safe=true pthread_mutex_lock(mutex::Ptr{Cvoid})::Cint
give() = @ccall gc_safe=true pthread_mutex_unlock(mutex::Ptr{Cvoid})::Cint

mutable struct Record
    text::String
end
const closed = Ref(0)
close_record(::Record) = (take(); closed[] += 1; give())
const latest = Ref(finalizer(close_record, Record("first")))

function append(text)
    take()
    latest[] = Record(text)
    GC.gc()
    give()
end

append("second")
println("closed ", closed[])  # prints: closed 1
