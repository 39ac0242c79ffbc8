-- Quaternions tumble a card by the shortest turn, and a vector is mixed both straight and by slerp.
local GREY, BLUE, AMBER = "#8a91a0", "#7db4ff", "#ffc266"

local function turned(x: number, y: number, z: number, angle: number)
  local axis = vector.normalize(vec(x, y, z)) * math.sin(angle / 2)
  return quat(axis.x, axis.y, axis.z, math.cos(angle / 2))
end

local card = group{
  rect{ size = {3, 4.2}, radius = 0.3, fill = gradient{ BLUE, "#4a5fe0", from = "up_left" } },
  star{ radius = 0.9, inner = 0.42, fill = "white" },
}
card.at = {-4, 0.4}
local upright = quat(0, 0, 0, 1)
local poses = { upright, turned(1, 1, 0, 1.1), turned(0, 1, 0.4, 2.6), turned(1, -0.3, 0.5, 1.2), upright }
start(keys{ card, orientation = track{ values = poses, duration = 6, ease = "cubic_in_out" } })

local HUB = vec(3.6, -0.9)
local ENDS: { { any } } = { {0, vec(2.9, 0.8)}, {3, vec(-2.4, 1.8)}, {6, vec(2.9, 0.8)} }
local straight, round = track{ ENDS, ease = "smooth" }, track{ ENDS, ease = "smooth", slerp = true }
local chord, sweeping = dot{ fill = GREY, at = HUB + straight(0) }, dot{ fill = AMBER, at = HUB + round(0) }
add(trace{ chord, stroke = GREY, stroke_width = 2 }, trace{ sweeping, stroke = AMBER, stroke_width = 2 }, chord, sweeping)
add(arrow{ from = HUB, to = chord, stroke = GREY }, arrow{ from = HUB, to = sweeping, stroke = AMBER })
add(text{ "Orientation keys", size = 0.34, fill = GREY, anchor = "baseline", at = {-4, -3.1} })
add(text{ "A slerp keeps the length", size = 0.34, fill = GREY, anchor = "baseline", at = {3.6, -3.1} })

each_frame{ duration = 6, function(t)
  chord.at, sweeping.at = HUB + straight(t), HUB + round(t)
end }
