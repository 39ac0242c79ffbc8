-- Progress against time for some common timings. Each graph is the trail of a dot that is shifted with those keys.
scene{ size = {1500, 760}, fps = 240 }

local RECIPES = {
  { "(no keys)", {} },
  { "slot = {0.4, 0.8}", { slot = {0.4, 0.8} } },
  { "reverse = true", { reverse = true } },
  { "times = 2.5", { times = 2.5 } },
  { "times = 3,\nalternate = true", { times = 3, alternate = true } },
  { 'ease =\n"back_and_forth_linear"', { ease = "back_and_forth_linear" } },
  { 'behavior =\n"back_and_forth_linear"', { behavior = "back_and_forth_linear" } },
  { 'ease = "spring(100, 9)"', { ease = "spring(100, 9)" } },
}
local WIDTH, HEIGHT = 3.5, 2

for i, recipe in RECIPES do
  local center = vec(((i - 1) % 4 - 1.5) * 4.3, 2.5 - (i - 1) // 4 * 4.1)
  local pen = dot{ radius = 0, at = center - vec(WIDTH, HEIGHT + 0.3) / 2 }
  local top = pen.at + vec(0, HEIGHT)
  start(shift{ pen, by = {WIDTH, 0}, duration = 4, ease = "linear" })
  start(shift{ pen, by = {0, HEIGHT}, duration = 4 }:with(recipe[2]))
  add(
    rect{ size = {WIDTH + 0.4, HEIGHT + 0.9}, radius = 0.14, fill = "#20232b", at = center },
    line{ from = top, to = top + vec(WIDTH, 0), stroke = "#4a4f59", dash = 0.08 },
    trace{ pen, stroke = "#7db4ff", stroke_width = 7, join = "round" },
    text{ recipe[1], size = 0.24, font = "monospace", align = "center", fill = "#ffc266", anchor = "baseline", at = center - vec(0, 1.82) }
  )
end
