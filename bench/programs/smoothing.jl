# Statistics of a series: moving medians, differences and running sums.
median(v) = sort(v)[(end+1)÷2]
mean(v) = sum(v) / length(v)

series = cumsum([(i * i % 1009) / 1009 - 0.5 for i in 1:150_000])
smooth = [median(series[i:i+14]) for i in 1:length(series)-14]
steps = diff(smooth)
spread = sqrt(mean((steps .- mean(steps)) .^ 2))
println(round(Int, 1e6 * spread), " ", count(>(1e-9), steps))
