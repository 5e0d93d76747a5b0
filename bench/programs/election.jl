# An instant-runoff count, written at the top level with no declared types.
candidates = ["party $c" for c in 'a':'l']
ballots = [[candidates[(i * i % 89 + k * (i % 2 == 0 ? 5 : 7)) % 12 + 1] for k in 1:12] for i in 1:100_000]
running = Set(candidates)
checksum = 0
while length(running) > 1
    votes = Dict(name => 0 for name in running)
    for ballot in ballots
        votes[ballot[findfirst(in(running), ballot)]] += 1
    end
    loser = argmin(name -> (votes[name], name), running)
    global checksum += votes[loser]
    delete!(running, loser)
end
println(only(running), " ", checksum)
