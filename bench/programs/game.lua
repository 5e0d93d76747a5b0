local lines = { { 1, 2, 3 }, { 4, 5, 6 }, { 7, 8, 9 }, { 1, 4, 7 }, { 2, 5, 8 }, { 3, 6, 9 }, { 1, 5, 9 }, { 3, 5, 7 } }
local function has_won(board, player)
  for _, line in ipairs(lines) do
    if board[line[1]] == player and board[line[2]] == player and board[line[3]] == player then return true end
  end
end

local function games(board, player, other)
  if has_won(board, other) then return 1 end
  local total = 0
  for i = 1, 9 do
    if board[i] == "none" then
      local next = { unpack(board) }
      next[i] = player
      total = total + games(next, other, player)
    end
  end
  return math.max(total, 1)
end

local board = {}
for i = 1, 9 do board[i] = "none" end
print(games(board, "x", "o"))
