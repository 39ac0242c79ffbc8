-- Random walkers moved by hand at every frame, while an ordinary animation grows the circle of their expected distance.
scene{ seed = 3 }
local SECONDS, REACH = 8, 3

local walkers = {}
for i = 1, 14 do
  local colour = mix("#6fb1ff", "#ff8fa3", i / 14)
  walkers[i] = dot{ fill = colour, z = 1 }
  add(trace{ walkers[i], stroke = colour, stroke_width = 2, opacity = 0.55 }, walkers[i])
end

local ring = circle{ radius = 0, stroke = "white", stroke_width = 3, dash = {0.1, 0.14}, z = 2 }
add(tex{ [[r \propto \sqrt{t}]], size = 0.6, at = {6, -3.5} })
start(tween{ ring, radius = REACH, duration = SECONDS, ease = math.sqrt })

each_frame{ duration = SECONDS, function(_, dt)
  for _, walker in walkers do
    local heading = math.random() * TAU
    walker.at += vec(math.cos(heading), math.sin(heading)) * REACH * math.sqrt(dt / SECONDS)
  end
end }
wait(0.5)
