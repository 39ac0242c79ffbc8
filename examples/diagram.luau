-- A diagram lays itself out with `stack` and `align`, its arrows follow, and the camera tours it.
local BLUE, AMBER, GREY = "#7db4ff", "#ffc266", "#8a91a0"

local function node(label)
  local box = rect{ size = {2.6, 1.2}, radius = 0.2, fill = "#1d212b", stroke = BLUE, stroke_width = 3 }
  return group{ box, text{ label, size = 0.42, weight = 550 } }
end
local script, timeline, studio, video = node("Script"), node("Timeline"), node("Studio"), node("Video")
script.at = {-5, 0}
now(stack{ timeline, to = script, gap = 2.4 })
now(stack{ studio, video, to = timeline, gap = 2.4 })
now(shift{ studio, by = {0, 0.8} }, shift{ video, by = {0, -0.8} })
play(move_in{ script, timeline, studio, video, from = "down", ease = "back_out", stagger = 0.4 })

local arrows = {}
for i, ends in { {script, timeline}, {timeline, studio}, {timeline, video} } do
  arrows[i] = arrow{ from = ends[1], to = ends[2], stroke = GREY }
end
play(appear{ arrows, stagger = 0.3 })
play(shift{ studio, by = {0, 0.8} }, shift{ video, by = {0, -0.8} })

local note = text{ "sampled at any time", size = 0.26, fill = AMBER }
follow{ note, to = timeline, side = "up", gap = 0.25 }
play(fit{ timeline, margin = 1.6, duration = 1.2 }, appear{ note, duration = 1.2 })
play(highlight{ note, style = "underline" })
play(fit{ margin = 1, duration = 1.2 }, align{ script, timeline, to = studio, edge = "up", duration = 1.2 })

local loop = path{ "M5 2.2 C5 4 -5 4 -5 2.2", stroke = AMBER, stroke_width = 3, dash = 0.12 }
local save = polygon{ points = { {0.2, 0}, {-0.15, 0.15}, {-0.15, -0.15} }, fill = AMBER }
play(together{
  appear{ loop },
  along{ save, path = loop, turn = true },
  fit{ loop, video, script, margin = 1 },
  duration = 1.5,
})
play(highlight{ script, style = "dim_others", duration = 1.5 })
wait(0.5)
