# A callback under an untagged call collects. The values that the caller still needs are found in
# its frame, beyond the C frames in between.
# expect: ok
# julia: ok
# rule: 2, 11
# report: postgresql-libpq 19
const lib = ENV["NATIVES"]

function callback(x::Cint)::Cint
    GC.gc()
    return sum(fill(x, 3))
end

function main()
    kept = [1, 2, 3]
    f = @cfunction(callback, Cint, (Cint,))
    push!(kept, @ccall lib.nat_call(f::Ptr{Cvoid}, 2::Cint)::Cint)
    return kept
end

println(main())  # prints: [1, 2, 3, 6]
