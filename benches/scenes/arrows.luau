-- Three thousand arrows, each between two dots that move apart.
local tails, heads = {}, {}
for index = 0, 2999 do
  local at = vec(index % 60 * 0.25 - 7.4, index // 60 * 0.17 - 4.2)
  table.insert(tails, dot{ radius = 0.015, at = at })
  table.insert(heads, dot{ radius = 0.015, at = at + vec(0.12, math.sin(index) / 12) })
  add(arrow{ from = tails[#tails], to = heads[#heads], stroke_width = 2 })
end
play(shift{ tails, by = {-0.05, 0.03} }, shift{ heads, by = {0.05, -0.03} })
