local function add(node, word)
  for i = 1, #word do
    local letter = word:byte(i)
    local child = node.children[letter]
    if not child then
      child = { children = {}, count = 0 }
      node.children[letter] = child
    end
    node = child
  end
  node.count = node.count + 1
end

local function nodes(node)
  local total = 1
  for _, child in pairs(node.children) do total = total + nodes(child) end
  return total
end

local root = { children = {}, count = 0 }
for i = 1, 400000 do add(root, tostring(i * i % 200003):reverse()) end
print(nodes(root))
