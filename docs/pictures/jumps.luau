-- The ten paths of a jump, each as the trail of a dot.
scene{ size = {1500, 520}, fps = 240 }

local PATHS = { "parabola", "semicircle", "ellipse", "triangle", "sine", "sine2", "folium", "crane", "bounce1", "bounce2" }

for i, name in PATHS do
  local from = vec(((i - 1) % 5 - 2) * 5 - 1.9, 2.2 - (i - 1) // 5 * 4.2)
  local ball = dot{ radius = 0.16, z = 1, at = from }
  start(shift{ ball, by = {3.8, 0}, duration = 2, ease = "linear", effects = { jump = 1.3, path = name } })
  add(
    line{ from = from, to = from + vec(3.8, 0), stroke = "#4a4f59", stroke_width = 6, dash = 0.12 },
    trace{ ball, stroke = "#7db4ff", stroke_width = 10, join = "round" },
    text{ name, size = 0.38, font = "monospace", fill = "#ffc266", anchor = "baseline_left", at = from - vec(0, 0.85) }
  )
end
