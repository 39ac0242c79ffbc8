-- Three hundred boids find their flocks by separation, alignment and cohesion, and scrub like any other clip.
scene{ seed = 1 }

local birds = {}
for i = 1, 300 do
  birds[i] = polygon{
    points = { {0.16, 0}, {-0.1, 0.08}, {-0.05, 0}, {-0.1, -0.08} },
    at = rel(math.random(), math.random()),
    fill = if i <= 5 then "#ffc266" else mix("#3f66b8", "#b9d6ff", math.random()),
  }
end
for i = 1, 5 do
  add(trace{ birds[i], length = 1.5, stroke = "#ffc26680", stroke_width = 2 })
end
play(flock{ birds, separation = 1.2, alignment = 1, cohesion = 1, speed = 2.6, duration = 14 })
