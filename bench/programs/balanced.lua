local max = math.max
local function height(node) return node and node.height or 0 end
local function lean(node) return height(node.right) - height(node.left) end
local function measured(node)
  node.height = 1 + max(height(node.left), height(node.right))
  return node
end

local function rotate_left(node)
  local top = node.right
  node.right = top.left
  top.left = measured(node)
  return measured(top)
end

local function rotate_right(node)
  local top = node.left
  node.left = top.right
  top.right = measured(node)
  return measured(top)
end

local function add(node, key)
  if not node then return { key = key, height = 1, left = false, right = false } end
  if key < node.key then
    node.left = add(node.left, key)
  elseif key > node.key then
    node.right = add(node.right, key)
  end
  if lean(node) > 1 then
    if lean(node.right) < 0 then node.right = rotate_right(node.right) end
    return rotate_left(node)
  elseif lean(node) < -1 then
    if lean(node.left) > 0 then node.left = rotate_left(node.left) end
    return rotate_right(node)
  end
  return measured(node)
end

local root = false
for i = 1, 300000 do root = add(root, i * 7919 % 20011) end
print(root.key .. " " .. root.height)
