-- Large shapes: twelve cards with gradients and shadows that slide over a graph while the camera closes in.
local ax = axes{ x = { -8, 8, 1 }, y = { -4, 4, 1 }, size = { 15, 8 }, grid = true }
add(ax, plot{ function(x) return 3 * math.sin(x) end, axes = ax })
local cards = {}
for index = 0, 11 do
  table.insert(cards, rect{
    size = { 2.6, 1.6 },
    radius = 0.2,
    at = { (index % 4 - 1.5) * 3.4, (index // 4 - 1) * 2.4 },
    fill = gradient{ "steelblue", "rebeccapurple" },
    stroke = "white",
    shadow = { color = "#000000c0", blur = 0.15, offset = { 0.1, -0.1 } },
  })
end
play(shift{ cards, by = { 0.5, 0.3 }, duration = 2 }, tween{ camera, zoom = 1.2, duration = 2 })
