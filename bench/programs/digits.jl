# The digits of a factorial, in loops at the top level.
number = [1]
for factor in 2:3000
    carry = 0
    for i in eachindex(number)
        carry, number[i] = divrem(number[i] * factor + carry, 10)
    end
    while carry > 0
        push!(number, carry % 10)
        carry ÷= 10
    end
end
println(length(number), " ", sum(number))
