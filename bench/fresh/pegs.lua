-- The number of winning games of triangular peg solitaire, found by backtracking.
local function hole(row, column) return row * (row - 1) / 2 + column end

local function alljumps(side)
  local jumps, directions = {}, {{0, 1}, {1, 0}, {1, 1}}
  for r = 1, side do
    for c = 1, r do
      for _, direction in ipairs(directions) do
        local dr, dc = direction[1], direction[2]
        if r + 2 * dr <= side and c + 2 * dc <= r + 2 * dr then
          local a, b, d = hole(r, c), hole(r + dr, c + dc), hole(r + 2 * dr, c + 2 * dc)
          jumps[#jumps + 1] = {a, b, d}
          jumps[#jumps + 1] = {d, b, a}
        end
      end
    end
  end
  return jumps
end

local function wins(board, jumps, left)
  if left == 1 then return 1 end
  local total = 0
  for i = 1, #jumps do
    local jump = jumps[i]
    local from, over, to = jump[1], jump[2], jump[3]
    if board[from] and board[over] and not board[to] then
      board[from], board[over], board[to] = false, false, true
      total = total + wins(board, jumps, left - 1)
      board[from], board[over], board[to] = true, true, false
    end
  end
  return total
end

local function play(gap)
  local board = {}
  for i = 1, 15 do board[i] = i ~= gap end
  return wins(board, alljumps(5), 14)
end

print(play(2))
