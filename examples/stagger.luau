-- One group goes through rows and grids, its members setting off one after another by `stagger` or `interval`.
local tiles = {}
for i = 1, 24 do
  tiles[i] = square{ size = 0.46, radius = 0.1, fill = mix("#6fb1ff", "#ff8fa3", i / 24), at = {-6.67, 0.5} }
end
local all = group{ tiles }
now(layout{ all, gap = 0.12 })

local caption = code{ "stagger = 0.7", language = "luau", size = 0.42, anchor = "baseline", at = {0, -3.4} }
play(appear{ all, style = "grow", stagger = 0.7, ease = "back_out" }, appear{ caption })

caption.text = "stagger = 0"
play(layout{ all, to = {-2.25, 1.85}, side = "right_down", columns = 6, gap = 0.44, duration = 1.4 })
wait(0.3)

caption.text = "stagger = 0.5"
play(layout{ all, to = {-6.67, 0.5}, gap = 0.12, duration = 2, stagger = 0.5, effects = { jump = 0.8, turns = 0.25 } })
wait(0.3)

caption.text = "interval = 0.06"
local function on_ring(i: number)
  return vec(0, 0.5) + vec(-math.cos(i * TAU / 24), math.sin(i * TAU / 24)) * 2.7
end
local function facing_out(i: number)
  return -i * TAU / 24
end
play(move{ tiles, to = on_ring, interval = 0.06, ease = "back_out", effects = { angle = facing_out } })
play(scale{ tiles, by = 1.5, duration = 0.6, interval = 0.04, behavior = "back_and_forth_linear" })
wait(0.5)
