-- Three points that start almost together part ways on the Lorenz attractor.
local SIGMA, RHO, BETA = 10, 28, 8 / 3

local function flow_at(p: vector)
  return vec(SIGMA * (p.y - p.x), p.x * (RHO - p.z) - p.y, p.x * p.y - BETA * p.z)
end

local ax = axes{ x = {-30, 30, 10}, y = {-30, 30, 10}, z = {0, 50, 10}, size = {8, 8, 6.5}, stroke = "#8a94a6" }
local s = space{ ax, tilt = 76 * DEG, turn = 20 * DEG, at = {1.5, 0.8}, scale = 0.9 }
local law = tex{
  [[\begin{aligned} \dot x &= \sigma (y - x) \\ \dot y &= x (\rho - z) - y \\ \dot z &= x y - \beta z \end{aligned}]],
  size = 0.5, at = {-5.6, 3},
}
add(s, law)

local points, dots = {}, {}
for i, color in { "#58c4dd", "#ffd166", "#ff6b8b" } do
  points[i] = vec(-8 + i / 100, 7, 27)
  dots[i] = dot{ at = ax:point(points[i]), radius = 0.09, fill = color }
  s:add(dots[i])
  add(trace{ dots[i], stroke = color, stroke_width = 2.5 })
end

start(tween{ s, turn = 110 * DEG, duration = 16, ease = "linear" })
each_frame{ duration = 16, function(_, dt)
  for i, p in points do
    for _ = 1, 10 do
      local h = dt * 0.075
      p += flow_at(p + flow_at(p) * h / 2) * h
    end
    points[i] = p
    dots[i].at = ax:point(p)
  end
end }
