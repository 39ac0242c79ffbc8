-- Stars with depth, the nearer ones larger and faster, wrapping round behind a ship with a plume of particles.
scene{ background = "#090b14" }

add(circle{ radius = 9, at = {5, -3}, fill = gradient{ "#2b3a8066", "#2b3a8000", radius = 9 } })
add(particles{ count = 900, velocity = {-1, 0}, size = 0.045, depth = 0.9, fill = "#9db8ff" })
add(particles{ count = 90, velocity = {-4, 0}, size = 0.09, depth = 0.7, fill = "white" })

local plume = particles{
  count = 260, size = {0.03, 0.11}, fill = "#ffc266",
  at = {-0.4, 0}, area = {0.05, 0.12}, wrap = false,
  velocity = {-4, 0}, spread = 0.6, life = 0.7,
}
local hull = polygon{ points = { {0.8, 0}, {-0.6, 0.45}, {-0.35, 0}, {-0.6, -0.45} }, fill = "white" }
local ship = group{ plume, hull }
start(forever(shift{ ship, by = {0, 0.5}, duration = 3, behavior = "back_and_forth_linear", ease = "sine_in_out" }))
play(move_in{ ship, from = "left", duration = 2.5, ease = "cubic_out" })
wait(4)
play(move_out{ ship, to = "right", duration = 1.5, ease = "back_in" })
wait(0.5)
