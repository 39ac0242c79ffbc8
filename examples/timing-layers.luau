-- One shift, with the five timing layers added row by row: slot, direction, repeat, behavior and easing.
-- Select a bar in the timeline to see each layer's graph, and mute them one at a time.
local layers: { { any } } = {
  { "Clock", 'duration = 6, ease = "linear"', { duration = 6, ease = "linear" } },
  { "Allocation", "slot = {0.1, 0.9}", { slot = {0.1, 0.9} } },
  { "Direction", "reverse = true", { reverse = true } },
  { "Repeat", "times = 3, alternate = true", { times = 3, alternate = true } },
  { "Behavior", 'behavior = "allocate(0.2, 0.8)"', { behavior = "allocate(0.2, 0.8)" } },
  { "Easing", 'ease = "cubic_in_out"', { ease = "cubic_in_out" } },
}
add(text{ "Five layers of timing", size = 0.62, weight = 650, anchor = "left", at = {-7, 3.6} })

local keys_so_far, pens, rows = {}, {}, {}
for i, layer in layers do
  local y, colour = 3.3 - i * 1.15, mix("#6fb1ff", "#ff8fa3", (i - 1) / 5)
  add(text{ layer[1], size = 0.36, weight = 600, fill = colour, anchor = "baseline_left", at = {-7, y + 0.1} })
  add(code{ layer[2], language = "luau", size = 0.24, anchor = "baseline_left", at = {-7, y - 0.3} })
  add(rect{ size = {9, 0.98}, radius = 0.12, fill = "#1d212b", at = {2.6, y} })
  for key, setting in layer[3] do
    keys_so_far[key] = setting
  end
  pens[i] = dot{ radius = 0.1, fill = colour, at = {-1.6, y - 0.32} }
  add(trace{ pens[i], stroke = colour })
  rows[i] = shift{ pens[i], name = layer[1], by = {0, 0.64} }:with(keys_so_far)
end

-- Time runs to the right, so each pen draws the graph of its own progress.
play(rows, shift{ pens, name = "time", by = {8.4, 0}, duration = 6, ease = "linear" })
wait(1)
