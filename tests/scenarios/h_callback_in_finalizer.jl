# A finalizer closes a connection, and the library calls back with a notice. Finalizers run once the
# world has restarted, so the callback may allocate and collect.
# expect: ok
# julia: ok
# rule: 11, 14
# report: postgresql-libpq 19
const lib = ENV["NATIVES"]

mutable struct Connection
    id::Cint
end
const notices = String[]

function notice(id::Cint)::Cint
    push!(notices, "closed $id")
    GC.gc()
    return 0
end

function disconnect(connection)
    f = @cfunction(notice, Cint, (Cint,))
    @ccall gc_safe=true lib.nat_call(f::Ptr{Cvoid}, connection.id::Cint)::Cint
end

@noinline connect() = (finalizer(disconnect, Connection(3)); nothing)

connect()
GC.gc()
println(notices)  # prints: ["closed 3"]
