-- Fifteen curves, from Penner's and CSS's to springs, bounces and compositions, each beside the motion that it gives.
local curves = {
  "linear", "smooth", "cubic_in", "cubic_out", "sine_in_out",
  "accelerate(0.2, 0.2)", "cubic-bezier(.2,0,0,1)", "steps(5)", "back_out", "elastic_out",
  "spring(100, 8)", "bounce_out", "bounce2", "back_and_forth", "repeat(2) | smooth",
}

local motions = {}
for i, name in curves do
  local at = vec((i - 1) % 5 * 3 - 6.15, 2.95 - (i - 1) // 5 * 2.75)
  local colour = ({ "#7db4ff", "#6fdcb0", "#ffc266" })[(i - 1) // 5 + 1]
  local ease = curve(name)
  local function point(t: number)
    return at + vec(t * 1.8 - 0.9, ease(t) * 1.4 - 0.7)
  end
  local graph = plot{ point, x = {0, 1}, stroke = colour }
  local rider = dot{ on = graph, x = 0, radius = 0.06 }
  local slider = square{ size = 0.24, radius = 0.06, fill = colour, at = at + vec(1.2, -0.7) }
  add(rect{ size = {1.8, 1.4}, fill = "#1d212b", at = at }, graph, rider, slider)
  add(text{ name, font = "monospace", size = 0.21, fill = "#a0a6b0", anchor = "baseline_left", at = at + vec(-0.9, -1.1) })
  motions[i] = together{
    tween{ rider, x = 1, duration = 2, ease = "linear" },
    shift{ slider, name = name, by = {0, 1.4}, duration = 2, ease = name },
  }
end
play(sequence{ pause(0.4), together{ motions }, pause(0.6), times = 2, duration = 6 })
