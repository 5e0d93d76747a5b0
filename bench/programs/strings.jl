function main()
    total = 0
    for round in 1:200
        line = join(["item$(i * round)" for i in 1:2000], ",")
        for word in split(line, ",")
            endswith(word, "7") && (total += length(uppercase(word)))
        end
        total += length(replace(line, "item" => "x"))
    end
    println(total)
end
main()
