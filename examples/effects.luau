-- Effects decorate a move without changing where it ends: alone, combined, with their own easing, and one for each object.
local showcase: { { any } } = {
  { "jump", { jump = -0.7 } },
  { "scale", { scale = 2 } },
  { "alpha", { alpha = 0.1 } },
  { "turns", { turns = 1 } },
  { "angle", { angle = PI / 4 } },
  { "all at once", { jump = 0.6, scale = 0.4, alpha = 0.5, turns = -1 } },
}

local squares, labels, moves = {}, {}, {}
for i, entry in showcase do
  local x = i * 2.4 - 8.4
  squares[i] = square{ size = 0.9, radius = 0.14, fill = mix("#6fb1ff", "#ff8fa3", (i - 1) / 5), at = {x, -1.8} }
  labels[i] = text{ entry[1], size = 0.34, fill = "#a0a6b0", anchor = "baseline", at = {x, -3.2} }
  moves[i] = shift{ squares[i], name = entry[1], by = {0, 4.4}, effects = entry[2] }
end
play(appear{ squares, labels, style = "fade", duration = 0.5 })
play(together{ moves, stagger = 0.45, duration = 3.3 })

mark("own easing")
play(
  disappear{ labels, style = "fade", duration = 0.4 },
  shift{ squares, by = {0, -2.6}, duration = 1.6, ease = "expo_out", effect_ease = "bounce_out", effects = { turns = 0.25 } }
)
play(disappear{ squares, style = "grow", duration = 0.5, stagger = 0.4, ease = "back_in" })

mark("one for each")
local slats = {}
for i = 1, 41 do
  slats[i] = rect{ size = {0.09, 2.4}, radius = 0.045, fill = mix("#6fb1ff", "#ff8fa3", i / 41), at = {i * 0.3 - 6.3, 2} }
end
play(appear{ slats, style = "grow", duration = 0.6, stagger = 0.6 })
play(shift{ slats, by = {0, -2}, duration = 2, effects = { angle = function(i: number) return (i - 1) / 40 * TAU end } })
wait(1)
