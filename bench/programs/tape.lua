local function execute(code)
  local partner, open, tape, cell, at = {}, {}, { 0, 0, 0, 0 }, 1, 1
  for i = 1, #code do
    local c = code:sub(i, i)
    if c == "[" then open[#open + 1] = i end
    if c == "]" then
      local start = table.remove(open)
      partner[start], partner[i] = i, start
    end
  end
  while at <= #code do
    local c = code:sub(at, at)
    if c == "+" then tape[cell] = (tape[cell] + 1) % 256
    elseif c == "-" then tape[cell] = (tape[cell] - 1) % 256
    elseif c == "<" or c == ">" then cell = cell + (c == ">" and 1 or -1)
    elseif (c == "[") == (tape[cell] == 0) then at = partner[at] end
    at = at + 1
  end
  return tape[4]
end
print(execute(("+"):rep(31) .. "[>-[>-[>+++<-]<-]<-]"))
