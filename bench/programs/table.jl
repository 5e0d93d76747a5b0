# Parses lines of comma-separated values, and formats a report of each.
using Printf

lines = ["city$(i % 40), $(i * 37 % 1000).5, $(i % 12 + 1)" for i in 1:150_000]
totals, report = Dict{String,Float64}(), IOBuffer()
for line in lines
    city, amount, month = strip.(split(line, ','))
    totals[city] = get(totals, city, 0.0) + parse(Float64, amount)
    @printf(report, "%-8s %02d %10.2f\n", city, parse(Int, month), totals[city])
end
println(length(take!(report)), " ", round(Int, maximum(values(totals))))
