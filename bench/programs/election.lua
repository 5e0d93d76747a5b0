local candidates, ballots, running, checksum = {}, {}, {}, 0
for c = 1, 12 do
  candidates[c] = "party " .. string.char(96 + c)
  running[candidates[c]] = true
end
for i = 1, 100000 do
  local ballot = {}
  for k = 1, 12 do ballot[k] = candidates[(i * i % 89 + k * (i % 2 == 0 and 5 or 7)) % 12 + 1] end
  ballots[i] = ballot
end
for _ = 1, 11 do
  local votes, loser = {}, nil
  for name in pairs(running) do votes[name] = 0 end
  for _, ballot in ipairs(ballots) do
    for _, name in ipairs(ballot) do
      if running[name] then votes[name] = votes[name] + 1; break end
    end
  end
  for name, count in pairs(votes) do
    if not loser or count < votes[loser] or count == votes[loser] and name < loser then loser = name end
  end
  checksum, running[loser] = checksum + votes[loser], nil
end
print(next(running) .. " " .. checksum)
