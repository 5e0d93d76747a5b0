# The digits of a large factorial, by long multiplication.
function times!(limbs, factor)
    carry = 0
    for i in eachindex(limbs)
        carry, limbs[i] = divrem(limbs[i] * factor + carry, 10_000_000)
    end
    carry > 0 && push!(limbs, carry)
    return limbs
end

limbs = foldl(times!, 2:8000; init=[1])
println(length(limbs), " ", sum(limb -> sum(digits(limb)), limbs))
