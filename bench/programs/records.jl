# Writes records as text, parses them back, and works on them with broadcasts and closures.
function main()
    io = IOBuffer()
    for i in 1:200_000
        println(io, "name", i % 1000, ",", i, ",", i % 97 + 0.25)
    end
    records = map(split(chomp(String(take!(io))), '\n')) do line
        name, id, score = split(line, ',')
        (name=String(name), id=parse(Int, id), score=parse(Float64, score))
    end
    scores = [r.score for r in records if isodd(r.id)]
    for _ in 1:20
        scores = scores .* 0.5 .+ 4
    end
    println(length(Set(r.name for r in records)), " ", round(Int, sum(scores)))
end
main()
