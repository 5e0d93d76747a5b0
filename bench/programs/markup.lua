local function element(tag, attributes, ...) return { tag = tag, attributes = attributes, children = { ... } } end

local function render(e)
  if type(e) == "string" then return (e:gsub("<", "&lt;")) end
  local attributes, children = {}, {}
  for name, value in pairs(e.attributes) do attributes[#attributes + 1] = " " .. name .. '="' .. value .. '"' end
  for i, child in ipairs(e.children) do children[i] = render(child) end
  return "<" .. e.tag .. table.concat(attributes) .. ">" .. table.concat(children) .. "</" .. e.tag .. ">"
end

local total = 0
for i = 1, 100000 do
  total = total + #render(element("tr", { id = i }, element("td", {}, "item " .. i),
    element("td", { class = "sum" }, i .. " < " .. i + 1)))
end
print(total)
