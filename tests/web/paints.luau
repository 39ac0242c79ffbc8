-- Gradients, colours, images, particles, morphs and skews.
local bar = rect{ size = {5, 2}, at = {-5, 3}, fill = gradient{ "red", "#00f4", "yellow", from = "up_left", to = "down_right" } }
local oval = ellipse{ radius = {2, 1}, at = {0, 3}, fill = gradient{ "white", "purple", radius = 1 } }
local ring = circle{ radius = 1, at = {5, 3}, stroke = gradient{ "cyan", "orange" }, stroke_width = 40 }
local photo = image{ "../manual/photo.jpg", height = 3, at = {-5, -1} }
local tile = square{ size = 1.5, at = {0, 0}, fill = "tomato" }
local slant = group{ square{ size = 1.5, rotation = 0.6, fill = "teal", at = {5, 0} } }
add(bar, oval, ring, photo, tile, slant, particles{ count = 30, size = {0.1, 0.2}, velocity = {3, 0}, fill = "white" })
add(pixels{ function(x, y) return if x * y > 0 then "gold" else "navy" end, axes = axes{ x = {-1, 1}, y = {-1, 1}, size = {2, 2}, at = {4, -3} } })
play(
  rotate{ bar, photo, by = 0.5 }, scale{ oval, slant, by = {0.5, 1.6} }, morph{ tile, to = text{ "Q", size = 3, fill = "lime" } },
  tween{ ring, stroke = gradient{ "red", "white", from = "up", to = "down" } }
)
play(scale{ slant, photo, by = {-1, 1}, duration = 0.6 }, tween{ photo, opacity = 0.4, duration = 0.6 })
