-- The mistakes that a perceptron makes while it learns from noisily labelled points.
local function generator(seed)
  return function()
    seed = seed * 48271 % 2147483647
    return seed / 2147483647 - 0.5
  end
end
local function dot(a, b)
  local sum = 0
  for i = 1, #a do sum = sum + a[i] * b[i] end
  return sum
end
local function classify(weights, features) return dot(weights, features) >= 0 and 1 or -1 end

local function train(examples, epochs)
  local weights, mistakes = {}, 0
  for i = 1, #examples[1].features do weights[i] = 0 end
  for _ = 1, epochs do
    for _, e in ipairs(examples) do
      if classify(weights, e.features) ~= e.label then
        local rate, features = 0.1 * e.label, e.features
        for i = 1, #weights do weights[i] = weights[i] + rate * features[i] end
        mistakes = mistakes + 1
      end
    end
  end
  return weights, mistakes
end

local noise, truth, examples = generator(123), {}, {}
for i = 1, 20 do truth[i] = noise() end
for k = 1, 2000 do
  local features = {}
  for i = 1, 20 do features[i] = noise() end
  local label = dot(truth, features) + 0.4 * noise() >= 0 and 1 or -1
  examples[k] = {features = features, label = label}
end
local weights, mistakes = train(examples, 600)
local right = 0
for _, e in ipairs(examples) do
  if classify(weights, e.features) == e.label then right = right + 1 end
end
print(mistakes .. " " .. right)
