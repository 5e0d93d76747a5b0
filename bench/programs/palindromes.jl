# Counts the palindromes in a text, by growing each from its middle.
function grown(text, left, right)
    count = 0
    while left >= 1 && right <= lastindex(text) && text[left] == text[right]
        count += 1
        left -= 1
        right += 1
    end
    return count
end

text = join('a' + count_ones(i ÷ 3) % 2 for i in 1:500_000)
println(sum(grown(text, i, i) + grown(text, i, i + 1) for i in eachindex(text)))
