-- Quaternions tumble a card by the shortest turn, and a vector is mixed both straight and by slerp.
local GREY, BLUE, AMBER = "#8a91a0", "#7db4ff", "#ffc266"

local function turned(x, y, z, angle)
  local axis = vector.normalize(vec(x, y, z)) * math.sin(angle / 2)
  return quat(axis.x, axis.y, axis.z, math.cos(angle / 2))
end

local card = group{
  rect{ size = {3, 4.2}, radius = 0.3, fill = gradient{ BLUE, "#4a5fe0", from = "up_left" } },
  star{ radius = 0.9, inner = 0.42, fill = "white" },
}
card.at = {-4, 0.4}
start(keys{ card, orientation = track{
  {0, turned(0, 1, 0, 0)}, {1.5, turned(1, 1, 0, 1.1)}, {3, turned(0, 1, 0.4, 2.6)}, {4.5, turned(1, -0.3, 0.5, 1.2)}, {6, turned(0, 1, 0, 0)},
  ease = "cubic_in_out",
} })

local HUB = vec(3.6, -0.9)
local ENDS = { {0, vec(2.9, 0.8)}, {3, vec(-2.4, 1.8)}, {6, vec(2.9, 0.8)} }
local straight, round = track{ ease = "smooth", unpack(ENDS) }, track{ ease = "smooth", slerp = true, unpack(ENDS) }
local chord, sweeping = dot{ fill = GREY, at = HUB + straight(0) }, dot{ fill = AMBER, at = HUB + round(0) }
add(trace{ chord, stroke = GREY, stroke_width = 2 }, trace{ sweeping, stroke = AMBER, stroke_width = 2 }, chord, sweeping)
add(arrow{ from = HUB, to = chord, stroke = GREY }, arrow{ from = HUB, to = sweeping, stroke = AMBER })
add(text{ "Orientation keys", size = 0.34, fill = GREY, anchor = "up", at = {-4, -2.9} })
add(text{ "A slerp keeps the length", size = 0.34, fill = GREY, anchor = "up", at = {3.6, -2.9} })

each_frame{ duration = 6, function(t)
  chord.at, sweeping.at = HUB + straight(t), HUB + round(t)
end }
