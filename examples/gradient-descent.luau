-- Gradient descent with momentum rolls down a loss surface, while the eye goes round it.
local function loss(x: number, y: number)
  local deep = 1.9 * math.exp(-((x - 1.1) ^ 2 + (y + 0.8) ^ 2) / 1.6)
  local shallow = 0.9 * math.exp(-((x + 1.5) ^ 2 + (y + 1.3) ^ 2) / 0.7)
  local hill = 1.1 * math.exp(-((x + 0.6) ^ 2 + (y - 1.3) ^ 2) / 1.1)
  return 2 + 0.07 * (x * x + y * y) - deep - shallow + hill
end

local function slope(p: vector)
  local h = 1e-3
  return vec(loss(p.x + h, p.y) - loss(p.x - h, p.y), loss(p.x, p.y + h) - loss(p.x, p.y - h)) / (2 * h)
end

local ax = axes{
  x = {-3, 3, 1, title = "$w_1$"}, y = {-3, 3, 1, title = "$w_2$"}, z = {0, 4, 1, title = "loss"},
  size = {8, 8, 4.5}, grid = true,
}
local land = surface{ loss, axes = ax, colors = "viridis" }
local s = space{ ax, land, tilt = 56 * DEG, turn = 15 * DEG, at = {1.2, 0.2}, scale = 0.78 }

local p, velocity, route = vec(-0.3, 1.35), vec(0, 0), {}
for step = 1, 150 do
  route[step] = land:point(p.x, p.y)
  velocity = velocity * 0.9 - slope(p) * 0.025
  p += velocity
end

local ball = sphere{ radius = 0.13, at = route[1], fill = "#ff6b5e" }
local way = path{ points = route }
local rule = tex{ [[w \leftarrow w - \eta \nabla L(w)]], size = 0.65, at = {-5.2, 3.6} }

play(appear{ ax }, appear{ rule })
play(appear{ land, duration = 1.5 })
s:add(ball)
add(trace{ ball, stroke = "#ffd166", stroke_width = 6 })
play(appear{ ball, style = "grow", duration = 0.4 })
play(along{ ball, path = way, duration = 5 }, tween{ s, turn = 70 * DEG, tilt = 42 * DEG, duration = 6 })
wait(0.5)
