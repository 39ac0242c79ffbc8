-- The same five keys joined in four ways: straight, held, eased between each pair, and by a spline.
local KEYS = { {0, 0.2}, {1, 0.7}, {1.8, 2}, {3, 0.4}, {4, 1.4} }
local ways: { { any } } = {
  { "track{ keys }", track{ KEYS } },
  { 'ease = "hold"', track{ KEYS, ease = "hold" } },
  { 'ease = "cubic_in_out"', track{ KEYS, ease = "cubic_in_out" } },
  { "spline = true", track{ KEYS, spline = true } },
}

for i, way in ways do
  local height, colour = way[2], mix("#6fb1ff", "#ff8fa3", (i - 1) / 3)
  local corner = vec(if i % 2 == 1 then -7 else 0.8, if i <= 2 then 0.8 else -3.5)
  local graph = plot{ function(t: number) return corner + vec(t * 1.25, height(t)) end, x = {0, 4}, stroke = colour }
  add(graph, code{ way[1], language = "luau", size = 0.3, anchor = "baseline_left", at = corner + vec(0, 2.6) })
  for _, key in KEYS do
    add(square{ size = 0.14, rotation = PI / 4, fill = "#a0a6b0", at = corner + vec(key[1] * 1.25, key[2]) })
  end

  -- With no key at 0, the rider starts from the x that it has.
  start(keys{ dot{ on = graph, x = 0, radius = 0.1, z = 1 }, x = { {4, 4} } })
  start(keys{ circle{ radius = 0.3, fill = colour, at = corner + vec(5.9, 1) }, scale = height })
end
wait(5)
