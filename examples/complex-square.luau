-- `warp` with a function bends a grid under z → z², and its lines still cross at right angles.
local function squared(z: vector)
  return vec(z.x * z.x - z.y * z.y, 2 * z.x * z.y)
end

add(plane{ x = {-9, 12}, y = {-6, 6}, labels = true, opacity = 0.3 })
local grid = plane{ x = {0, 2.5, 0.25}, y = {-1, 1, 0.25} }
grid:part("grid").stroke = gradient{ "#7db4ff", "#ffc266" }
local ring = circle{ radius = 0.4, at = {1.6, 0.4}, stroke = "#ff7b72", stroke_width = 6 }
local z = dot{ at = ring.at, radius = 0.1, fill = "white" }
local title = tex{ [[z \mapsto z^2]], size = 1.1, at = {-5, 3.2}, halo = true, fixed = true }

play(appear{ grid }, appear{ title })
play(appear{ ring }, appear{ z, style = "grow" })
wait(0.3)
play(warp{ grid, ring, z, by = squared, duration = 3 }, tween{ camera, x = 1.5, zoom = 0.85, duration = 3 })
play(highlight{ z, style = "flash" })
wait(1)
