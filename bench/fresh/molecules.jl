# The total mass of random chemical formulas with nested brackets.
const MASS = Dict("H" => 1, "C" => 12, "N" => 14, "O" => 16, "Na" => 23, "Cl" => 35, "Fe" => 56)
const ELEMENTS = ["H", "C", "N", "O", "Na", "Cl", "Fe"]
const state = Ref(17)
roll(n) = (state[] = state[] * 48271 % 2147483647) % n + 1

function formula(depth)
    text = ""
    for _ in 1:roll(3)+1
        part = depth > 0 && roll(3) == 1 ? "($(formula(depth - 1)))" : ELEMENTS[roll(7)]
        times = roll(12)
        text *= times == 1 ? part : "$part$times"
    end
    return text
end

function weigh(text, i = 1)
    total = 0
    while i <= length(text) && text[i] != ')'
        if text[i] == '('
            mass, i = weigh(text, i + 1)
        else
            stop = i < length(text) && islowercase(text[i+1]) ? i + 1 : i
            mass, i = MASS[text[i:stop]], stop + 1
        end
        start = i
        while i <= length(text) && isdigit(text[i])
            i += 1
        end
        total += mass * (i > start ? parse(Int, text[start:i-1]) : 1)
    end
    return total, i + 1
end

println(sum(weigh(formula(3))[1] for _ in 1:80000))
