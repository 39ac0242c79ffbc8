-- Two hundred filled and stroked squares, all of different sizes, becoming circles.
local COLUMNS, ROWS = 20, 10
local morphs = {}
for row = 1, ROWS do
  for column = 1, COLUMNS do
    local at = { (column - (COLUMNS + 1) / 2) * 0.72, (row - (ROWS + 1) / 2) * 0.72 }
    local before = square{ size = 0.56 - #morphs / 2000, fill = "steelblue", stroke = "white", at = at }
    local after = circle{ radius = 0.28, fill = "firebrick", stroke = "white", at = at }
    table.insert(morphs, morph{ before, to = after, duration = 2 })
  end
end
play(together(morphs))
