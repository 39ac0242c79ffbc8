-- A race of `bars` from a CSV of made-up harvests, on axes whose range grows with them.
local rows = load_table("assets/harvest.csv")
local names = table.move(rows.columns, 2, #rows.columns, 1, {})

-- The values of a year, and the place of each from the bottom.
local function standings(row: { [string]: number })
  local values, places = {}, {}
  for i, name in names do
    values[i], places[i] = row[name], 1
    for _, other in names do
      if row[other] < row[name] then places[i] += 1 end
    end
  end
  return values, places
end

local values, places = standings(rows[1])
local ax = axes{ x = {0, 50, title = "tonnes"}, y = {0.3, #names + 0.7, 1, label = function() end}, size = {11.5, 6.2}, at = {0.3, 0.4} }
local chart = bars{ values = values, places = places, labels = names, axes = ax, horizontal = true, colors = "cool" }
local year = text{ rows[1].year, size = 1.3, weight = 700, fill = "#8a91a0", at = {5.5, -1.8} }
add(ax, chart, year)

for i in names do
  local amount = text{ "", size = 0.32 }
  follow{ amount, to = chart[i], side = "right", gap = 0.15 }
  add(amount)
  always(function() amount.text = math.round(chart.values[i]) end)
end

for n = 2, #rows do
  values, places = standings(rows[n])
  play(
    tween{ chart, values = values, duration = 1.5, ease = "linear" },
    tween{ chart, places = places, duration = 1.5, slot = {0.3, 0.8} },
    tween{ ax, x_range = {0, math.max(table.unpack(values)) * 1.15}, duration = 1.5, ease = "linear" }
  )
  year.text = rows[n].year
end
wait(1)
