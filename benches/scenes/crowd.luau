-- Plays `count` small stars, squares and circles that all move and turn.
return function(count)
  local size = 6 / math.sqrt(count)
  local shapes = {}
  for index = 1, count do
    local at = { math.random() * 14 - 7.5, math.random() * 8 - 4 }
    local shape = if index % 3 == 0 then star{ radius = size, fill = "#ffa500c0", at = at }
      elseif index % 3 == 1 then square{ size = size * 1.5, fill = "#4682b4c0", at = at }
      else circle{ radius = size * 0.8, fill = "#2e8b57c0", at = at }
    table.insert(shapes, shape)
  end
  play(shift{ shapes, by = { 1, 0 }, duration = 2 }, rotate{ shapes, by = PI, duration = 2 })
end
