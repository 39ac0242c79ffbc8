-- Trims, dashes, caps and joins, under stretches and a camera that moves.
local ring = circle{ radius = 1.5, at = {-5, 2}, stroke = "gold", stroke_width = 24, dash = {0.4, 0.3}, cap = "butt" }
local box = square{ size = 2, at = {-1, 2}, stroke = "white", stroke_width = 24, fill = "teal" }
local word = text{ "B8g", size = 2.5, at = {4, 2}, stroke = "tomato", stroke_width = 10 }
local ball = circle{ radius = 0.4, at = {-6, -2}, fill = "white" }
local two = path{ "M0 0 L2 0 L2 1 M3 0 L4 1 L5 0 Z", at = {3, -2.5}, stroke = "lime", stroke_width = 20, join = "bevel", cap = "square" }
add(trace{ ball, stroke = "skyblue", stroke_width = 16, dash = {0.2, 0.3} }, trace{ ball, stroke = "red", stroke_width = 8, length = 0.4 })
add(text{ "fixed", fixed = true, at = {-6, -4} })
play(appear{ ring, word, two }, scale{ box, by = {2, 0.5} }, shift{ ball, by = {5, 0}, effects = { jump = 2 } })
play(
  tween{ two, word, trim = {0.3, 0.8} }, rotate{ box, by = 2 }, rotate{ ring, by = 1, around = {-4, 1} },
  tween{ camera, zoom = 1.3, rotation = 0.2, at = {1, 0} }
)
