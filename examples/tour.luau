-- A first look: shapes, timing layers, text, maths and a morph.
-- Change a number and save. Click a bar in the timeline to see its layers and drag its easing.
scene{ fps = 60, background = "#14161c" }

local title = text{ "inbetween", name = "title", size = 1.2, weight = 650, at = {0, 0.3} }
local motto = text{ "save, see, scrub", size = 0.45, fill = "#a0a6b0", at = {0, -0.8} }
play(appear{ title, duration = 1.2 }, appear{ motto, style = "fade", duration = 1.2, slot = {0.5, 1} })
wait(0.3)
play(
  stack{ title, to = "screen", side = "up", gap = 0.4, ease = "cubic_in_out" },
  scale{ title, by = 0.6, ease = "cubic_in_out" },
  disappear{ motto, style = "fade", duration = 0.4 }
)

mark("combine")
local sq = square{ name = "sq", size = 1.6, radius = 0.2, fill = "#6fdcb0", at = {-5, 0} }
play(appear{ sq, duration = 0.7 })
play(
  shift{ sq, name = "leap", by = {10, 0}, duration = 2, ease = "back_out", effects = { jump = 1.5 } },
  rotate{ sq, name = "turn", by = -PI / 2, duration = 2, slot = {0.1, 0.6} }
)

mark("stagger")
local dots = {}
for i = 1, 12 do
  dots[i] = circle{ radius = 0.22, fill = mix("#6fb1ff", "#ff8fa3", i / 12), at = {i * 0.7 - 4.55, -2.8} }
end
play(appear{ dots, style = "grow", stagger = 0.6, ease = "back_out" })
play(
  shift{ dots, name = "wave", by = {0, 1}, duration = 2, stagger = 0.4, times = 2, behavior = "back_and_forth_linear" },
  move{ sq, name = "spring", to = {0, 0.6}, ease = "spring(120, 12)" }
)

mark("morph")
local euler = tex{ [[e^{i\pi} + 1 = 0]], name = "euler", size = 1.5, at = {0, 0.6} }
local pi = tex{ [[\pi]], size = 4, fill = "#6fdcb0", at = {0, 0.6} }
play(morph{ sq, to = pi })
play(morph{ pi, to = euler, duration = 1.2 })
play(highlight{ euler:part([[i\pi]]), duration = 1.2 })
wait(0.5)
