# Writes numbers as Roman numerals, and reads them back.
const PARTS = [1000 => "M", 900 => "CM", 500 => "D", 400 => "CD", 100 => "C", 90 => "XC",
    50 => "L", 40 => "XL", 10 => "X", 9 => "IX", 5 => "V", 4 => "IV", 1 => "I"]
const WORTH = Dict(text[1] => value for (value, text) in PARTS if length(text) == 1)

function roman(n)
    text = ""
    for (value, part) in PARTS
        while n >= value
            text *= part
            n -= value
        end
    end
    return text
end

function arabic(text)
    total, previous = 0, 0
    for c in text
        value = WORTH[c]
        total += value > previous ? value - 2previous : value
        previous = value
    end
    return total
end
println(sum(arabic(roman(i % 3999 + 1)) for i in 1:400_000))
