# Suggests words at one edit's distance, with comprehensions over pieces of strings.
function edits(word)
    cuts = [(word[1:i], word[i+1:end]) for i in 0:length(word)]
    dropped = [a * b[2:end] for (a, b) in cuts if !isempty(b)]
    added = [a * c * b for (a, b) in cuts for c in 'a':'z']
    return Set([dropped; added])
end

spelt(n) = join('a' + d for d in digits(n * n; base=7))
known = Set(spelt(n) for n in 1:3000)
println(sum(count(in(known), edits(spelt(n))) for n in 1:6000))
