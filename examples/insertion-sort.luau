-- Insertion sort, animated by running it, with the line that is at work lit in its code.
local GREY, BLUE, AMBER, MINT = "#3a4150", "#7db4ff", "#ffc266", "#6fdcb0"
local numbers = {5, 2, 8, 3, 9, 1, 6, 4, 7}

local title = text{ "Insertion sort", size = 0.62, weight = 650, anchor = "left", at = {-7, 3.4} }
local listing = code{ language = "python", size = 0.3, anchor = "left", at = {0.9, -0.4}, [[
def sort(a):
  for i in range(1, len(a)):
    j = i
    while j and a[j-1] > a[j]:
      a[j-1], a[j] = a[j], a[j-1]
      j -= 1
  return a]] }
local panel = rect{ size = {listing.width + 0.8, listing.height + 1}, radius = 0.2, fill = "#1d212b", at = listing.center }
local cursor = rect{ size = {panel.width, 0.42}, fill = "#ffc26626", at = {panel.x, listing:lines(1).center.y} }

local function light(line)
  return tween{ cursor, y = listing:lines(line).center.y, duration = 0.15 }
end

local bars = {}
for i, n in numbers do
  local x = i * 0.76 - 7.45
  bars[i] = group{
    rect{ size = {0.62, 0.3 + n * 0.5}, radius = 0.1, fill = GREY, anchor = "down", at = {x, -2.8} },
    text{ n, size = 0.34, weight = 600, at = {x, -3.2} },
  }
end
play(appear{ title, panel, cursor, listing, style = "fade" }, appear{ bars, style = "fade", stagger = 0.6 })
play(tween{ bars[1][1], fill = BLUE, duration = 0.3 })

for i = 2, #numbers do
  local pace = if i < 5 then 0.5 else 0.28 -- quicker once the idea is clear
  mark(`insert {numbers[i]}`)
  bars[i].z = i
  play(light(3), tween{ bars[i][1], fill = AMBER, duration = pace })
  local j = i
  play(light(4))
  while j > 1 and numbers[j - 1] > numbers[j] do
    play(
      light(5),
      shift{ bars[j], by = {-0.76, 0}, duration = pace, effects = { jump = -0.4 } },
      shift{ bars[j - 1], by = {0.76, 0}, duration = pace }
    )
    numbers[j - 1], numbers[j] = numbers[j], numbers[j - 1]
    bars[j - 1], bars[j] = bars[j], bars[j - 1]
    j -= 1
    play(light(4))
  end
  play(light(2), tween{ bars[j][1], fill = BLUE, duration = pace })
end

mark("sorted")
local columns = {}
for i, bar in bars do
  columns[i] = bar[1]
end
play(
  light(7),
  tween{ columns, fill = MINT, stagger = 0.6 },
  shift{ columns, by = {0, 0.25}, stagger = 0.6, behavior = "back_and_forth_linear" }
)
wait(1)
