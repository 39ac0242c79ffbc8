-- `warp` applies a matrix to the plane, with its basis vectors, its determinant and its eigenvectors.
local GREEN, RED, GOLD, PINK = "#8fdc7a", "#ff7b72", "#ffd166", "#e59bf2"
local M = { {2, 1}, {0, 1.5} }

add(plane{ opacity = 0.2 })
local grid = plane{}
local unit = square{ anchor = "down_left", at = {0, 0}, fill = GOLD, fill_opacity = 0.35 }
local i = arrow{ from = {0, 0}, to = {1, 0}, stroke = GREEN, stroke_width = 7 }
local j = arrow{ from = {0, 0}, to = {0, 1}, stroke = RED, stroke_width = 7 }
local matrix = tex{ [[\begin{bmatrix} 2 & 1 \\ 0 & 1.5 \end{bmatrix}]], at = {-6.2, 3.2}, z = 1 }
matrix:column(1).fill, matrix:column(2).fill = GREEN, RED

play(appear{ grid })
play(appear{ {i, j}, style = "grow" }, appear{ unit, style = "fade" })
add(box{ matrix, gap = 0.25, radius = 0.15, fill = "#14161ce0" })
play(appear{ matrix, by = {0, -0.4} })
local shear = play(warp{ grid, unit, i, j, matrix = M, duration = 2 })

local det = tex{ [[\det = 3]], size = 0.55, at = unit.center, halo = true }
play(appear{ det, scale = 0.5 }, highlight{ unit, style = "trail" })
wait(0.7)
play(disappear{ det, scale = 0.5, duration = 0.4 })
play(rewind(shear))

-- An eigenvector stays on its own line.
local eigen = {}
for factor, v in { [2] = vec(-2, 0), [1.5] = vec(3, -1.5) } do
  start(appear{ line{ from = v * -6, to = v * 6, stroke = PINK, stroke_width = 2, dash = 0.12 } })
  local label = tex{ `\\times {factor}`, size = 0.5, fill = PINK, halo = true }
  table.insert(eigen, arrow{ from = {0, 0}, to = v, label = label, stroke = PINK, stroke_width = 7 })
end
play(appear{ eigen })
play(warp{ grid, unit, i, j, eigen, matrix = M, duration = 2 })
wait(1)
