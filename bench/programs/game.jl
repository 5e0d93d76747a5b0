# Plays out every game of noughts and crosses, on a board that is a tuple of symbols.
const lines = [(1, 2, 3), (4, 5, 6), (7, 8, 9), (1, 4, 7), (2, 5, 8), (3, 6, 9), (1, 5, 9), (3, 5, 7)]
has_won(board, player) = any(line -> all(i -> board[i] == player, line), lines)

function games(board, player, other)
    (has_won(board, other) || :none ∉ board) && return 1
    return sum(games(Base.setindex(board, player, i), other, player) for i in 1:9 if board[i] == :none)
end
println(games(ntuple(_ -> :none, 9), :x, :o))
