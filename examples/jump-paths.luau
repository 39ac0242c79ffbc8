-- The ten paths that a jump can take between the same two points.
local paths: { any } = { "parabola", "semicircle", "ellipse", "triangle", "sine", "sine2", "folium", "crane", "bounce1", "bounce2" }
add(text{ "Ten ways to jump", size = 0.62, weight = 650, anchor = "left", at = {-7, 3.6} })

local jumps = {}
for i, way in paths do
  local from = vec((i - 1) % 5 * 2.95 - 6.9, if i <= 5 then 0.6 else -2.6)
  local colour = mix("#6fb1ff", "#ff8fa3", (i - 1) / 9)
  local ball = circle{ radius = 0.16, fill = colour, at = from }
  add(line{ from = from, to = from + vec(2, 0), stroke = "#2c313c" }, trace{ ball, stroke = colour, stroke_width = 3 }, ball)
  add(text{ way, size = 0.3, fill = "#a0a6b0", anchor = "baseline", at = from + vec(1, 1.7) })
  jumps[i] = shift{ ball, name = way, by = {2, 0}, duration = 2, effects = { jump = 1.3, path = way } }
end
play(together{ jumps, interval = 0.25 })
wait(1)
