-- A minute in which sixty squares appear and turn, one at a time.
for row = 1, 6 do
  for column = 1, 10 do
    local box = square{ size = 0.56, fill = "seagreen", at = { (column - 5.5) * 1.125, (row - 3.5) * 1.125 } }
    play(appear{ box, duration = 0.5 })
    play(rotate{ box, by = PI / 4, duration = 0.5 })
  end
end
