-- A row of cards is flicked, slows by friction, and is caught by a spring at the nearest card.
local PITCH = 3.4

local cards = {}
for i = 1, 9 do
  local x = (i - 1) * PITCH
  cards[i] = group{
    rect{ size = {3, 4.2}, radius = 0.3, fill = mix("#5b8cff", "#ff8f80", (i - 1) / 8), at = {x, 0.4} },
    text{ i, size = 1.4, weight = 700, at = {x, 0.4} },
  }
end
local row = group{ cards }
local pointer = polygon{ radius = 0.16, fill = "white", at = {0, -2.3} }
local phase = text{ "", size = 0.34, fill = "#8a91a0", anchor = "baseline", at = {0, -3.1} }
add(row, pointer, phase)

local function swipe(speed: number)
  local drag = vec(speed * 0.15, 0)
  local finger = circle{ radius = 0.45, fill = "#ffffff99", at = vec(0, -0.9) - drag / 2 }
  phase.text = "touch"
  play(appear{ finger, style = "grow", duration = 0.25 })
  play(shift{ row, finger, by = drag, duration = 0.3, ease = "quad_in" })
  phase.text = "friction"
  start(disappear{ finger, style = "fade", duration = 0.15 })
  play(flick{ row, velocity = {speed, 0}, friction = 2.5, duration = 0.9 })
  local nearest = cards[math.clamp(math.round(1 - cards[1].center.x / PITCH), 1, #cards)]
  phase.text = "spring"
  play(shift{ row, by = {-nearest.center.x, 0}, ease = "spring(140, 11)" })
end

wait(0.4)
swipe(-18)
swipe(-24)
swipe(46)
