-- One clock on its way through the five layers. Each graph is the trail of a dot that has the keys up to its own.
scene{ size = {1500, 420}, fps = 240 }

local LAYERS = {
  { "1  allocation", "slot = {0.1, 0.9}", { slot = {0.1, 0.9} } },
  { "2  direction", "reverse = true", { reverse = true } },
  { "3  repeat", "times = 2", { times = 2 } },
  { "4  behavior", 'behavior =\n"back_and_forth_linear"', { behavior = "back_and_forth_linear" } },
  { "5  easing", 'ease = "cubic_in_out"', { ease = "cubic_in_out" } },
}
local SIDE = 4.6

local timing = { ease = "linear" }
for i, layer in LAYERS do
  local x = (i - 3) * 6.3
  for key, setting in layer[3] do
    timing[key] = setting
  end
  local pen = dot{ radius = 0, at = {x - SIDE / 2, 0.3 - SIDE / 2} }
  start(shift{ pen, by = {SIDE, 0}, duration = 4, ease = "linear" })
  start(shift{ pen, by = {0, SIDE}, duration = 4 }:with(timing))
  add(
    square{ size = SIDE + 0.6, radius = 0.25, fill = "#20232b", at = {x, 0.3} },
    trace{ pen, stroke = "#7db4ff", stroke_width = 12, join = "round" },
    text{ layer[1], size = 0.55, weight = 600, anchor = "baseline", at = {x, 3.4} },
    text{ layer[2], size = 0.4, font = "monospace", align = "center", fill = "#ffc266", anchor = "baseline", at = {x, -3} }
  )
end
