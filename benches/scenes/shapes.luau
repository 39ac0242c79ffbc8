-- A thousand translucent stars, each making half a turn.
local COLUMNS, ROWS = 40, 25
local stars = {}
for row = 1, ROWS do
  for column = 1, COLUMNS do
    local at = { (column - (COLUMNS + 1) / 2) * 0.36, (row - (ROWS + 1) / 2) * 0.32 }
    table.insert(stars, star{ radius = 0.225, inner = 0.09, fill = "#ffa50080", at = at })
  end
end
play(rotate{ stars, by = PI, duration = 2 })
