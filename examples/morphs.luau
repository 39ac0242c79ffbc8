-- Shapes flow into shapes and letters, flip like cards, and trade matching glyphs in words and code.
local BLUE, AMBER, CORAL = "#7db4ff", "#ffc266", "#ff8f80"

local current = circle{ radius = 1.6, fill = BLUE }
local function become(following: Object, timing: any?)
  play(morph{ current, to = following, duration = 1.1 }:with(timing or {}))
  current = following
  wait(0.4)
end

play(appear{ current, style = "grow", ease = "back_out", duration = 0.7 })
become(star{ radius = 2.2, inner = 1, fill = AMBER })
become(text{ "&", size = 5, weight = 700, fill = CORAL })
become(polygon{ sides = 6, radius = 1.4, fill = BLUE, at = {-4, 0} })

mark("flip")
become(polygon{ sides = 3, radius = 1.6, fill = AMBER, at = {4, 0} }, { style = "flip", effects = { jump = 2 } })
become(square{ size = 2.2, radius = 0.3, fill = CORAL }, { effects = { jump = -1.5, path = "folium", scale = 0.5 } })

mark("match")
become(text{ "listen", size = 2.4, weight = 700 })
become(text{ "silent", size = 2.4, weight = 700 }, { duration = 1.6 })
become(code{ "total = 0\nfor x in xs:\n    total += x * x", language = "python", size = 0.6 })
become(code{ "total = sum(x * x for x in xs)", language = "python", size = 0.6 }, { duration = 1.6 })
wait(0.6)
