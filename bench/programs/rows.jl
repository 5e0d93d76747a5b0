# Reads rows from SQLite through a callback, with several native locks taken for each.
const sqlite = "libsqlite3.so.0"

function on_row(rows::Vector{String}, count::Cint, values::Ptr{Cstring}, ::Ptr{Cstring})::Cint
    push!(rows, join((unsafe_string(unsafe_load(values, i)) for i in 1:count), "|"))
    return 0
end

function main()
    database = Ref{Ptr{Cvoid}}(C_NULL)
    @ccall gc_safe=true sqlite.sqlite3_open(":memory:"::Cstring, database::Ptr{Ptr{Cvoid}})::Cint
    query = "with recursive c(x) as (select 1 union all select x + 1 from c where x < 2000) " *
            "select x, hex(zeroblob(200)) from c"
    callback = @cfunction(on_row, Cint, (Ref{Vector{String}}, Cint, Ptr{Cstring}, Ptr{Cstring}))
    total = 0
    for _ in 1:200
        rows = String[]
        @ccall gc_safe=true sqlite.sqlite3_exec(database[]::Ptr{Cvoid}, query::Cstring,
            callback::Ptr{Cvoid}, rows::Any, C_NULL::Ptr{Cvoid})::Cint
        total += length(rows)
    end
    println(total)
end

main()
