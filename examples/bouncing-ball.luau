-- Three balls bounce under gravity and drag: two by `drop`, and one by a frame loop that stops when it rests.
local FLOOR, RADIUS = -3, 0.3

add(line{ from = {-7.5, FLOOR}, to = {7.5, FLOOR}, stroke = "#3a4150" })
local function ball(colour, label, x)
  local it = circle{ radius = RADIUS, fill = colour, at = {-6.8, 3.2}, z = 1 }
  add(it, trace{ it, stroke = colour, stroke_width = 6, dash = {0.01, 0.16} })
  add(text{ label, size = 0.32, fill = colour, anchor = "baseline", at = {x, -3.8} })
  return it
end

local lively = ball("#7db4ff", "bounce = 0.85", 5.5)
start(drop{ lively, velocity = {2.7, 0}, bounce = 0.85, drag = 0.12, floor = FLOOR, duration = 7 })
wait(0.8)
local dull = ball("#6fdcb0", "bounce = 0.6", 1.6)
start(drop{ dull, velocity = {3.4, 0}, bounce = 0.6, drag = 0.35, floor = FLOOR, duration = 6 })
wait(0.8)

local third, velocity = ball("#ffc266", "by hand", -2), vec(2, 0)
each_frame{ duration = 20, function(_, dt)
  velocity += (vec(0, -9.8) - velocity * 0.3) * dt
  third.at += velocity * dt
  if third.bottom < FLOOR then
    third.y = FLOOR + RADIUS
    velocity = vec(velocity.x, math.abs(velocity.y) * 0.7)
    if velocity.y < 0.3 then
      stop()
    end
  end
end }
