-- Open this file with `inbetween`, change a number and save: the picture follows.
scene{ fps = 60, background = "#14161c" }

local title = text{ "Hello, inbetween", size = 0.9, at = {0, 3} }
local box = square{ name = "box", size = 2, radius = 0.2, fill = "seagreen", at = {-4, -1} }

-- Animations in one `play` run together, and the script goes on when they have ended.
play(appear{ title }, appear{ box })

-- Pick these in the studio to mute their timing layers, or to drag their curves.
play(
  shift{ box, by = {8, 0}, duration = 2, ease = "back_out", effects = { jump = 1.5 } },
  rotate{ box, by = -PI / 2, duration = 2, slot = {0.2, 0.8} }
)

mark("formula")
play(morph{ box, to = tex{ [[e^{i\pi} + 1 = 0]], size = 1.2, at = {0, -1} } })
wait(1)
