-- Five hundred cards in a heap, each with a shadow, all moving.
local function card()
  return rect{ size = 1, radius = 0.1, fill = "random", shadow = true, at = vec(math.random() - 0.5, math.random() - 0.5) * vec(14, 8) }
end
local heap = {}
while #heap < 500 do
  table.insert(heap, card())
end
play(shift{ heap, by = {1, 0}, duration = 0.5 })
