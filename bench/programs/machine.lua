local function execute(program)
  local stack, at, insert, remove = {}, 1, table.insert, table.remove
  while at <= #program do
    local word = program[at]
    at = at + 1
    if type(word) == "number" then
      insert(stack, word)
    elseif word == "add" then
      insert(stack, remove(stack) + remove(stack))
    elseif word == "copy" then
      insert(stack, stack[#stack])
    elseif word == "repeat" then
      local target = remove(stack)
      if remove(stack) < 1000000 then at = target end
    end
  end
  return stack[1]
end
print(execute({ 0, 1, "add", "copy", 2, "repeat" }))
