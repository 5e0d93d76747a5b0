# The number of winning games of triangular peg solitaire, found by backtracking.
hole(row, column) = row * (row - 1) ÷ 2 + column

function alljumps(side)
    jumps = Tuple{Int,Int,Int}[]
    for r in 1:side, c in 1:r, (dr, dc) in ((0, 1), (1, 0), (1, 1))
        if r + 2dr <= side && c + 2dc <= r + 2dr
            a, b, d = hole(r, c), hole(r + dr, c + dc), hole(r + 2dr, c + 2dc)
            push!(jumps, (a, b, d), (d, b, a))
        end
    end
    return jumps
end

function wins(board, jumps, left)
    left == 1 && return 1
    total = 0
    for (from, over, to) in jumps
        if board[from] && board[over] && !board[to]
            board[from], board[over], board[to] = false, false, true
            total += wins(board, jumps, left - 1)
            board[from], board[over], board[to] = true, true, false
        end
    end
    return total
end

function play(gap)
    board = fill(true, 15)
    board[gap] = false
    return wins(board, alljumps(5), 14)
end

println(play(2))
