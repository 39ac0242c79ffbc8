-- Rectangles close in on the area under a curve, whose shape is set by two sliders in the studio.
local BLUE, AMBER, GREY = "#3f66b8", "#ffc266", "#8a91a0"
local height = value{ 1.2, name = "height", range = {0, 2} }
local frequency = value{ 1.1, name = "frequency", range = {0.2, 3} }

local function f(x: number)
  return 2 + height.value * math.sin(frequency.value * x)
end

local ax = axes{ x = {0, 10, 1}, y = {0, 4, 1}, size = {13, 5}, at = {0, -1.1}, fill = GREY }
local graph = plot{ f, axes = ax, stroke = AMBER, stroke_width = 6, z = 1 }
play(appear{ ax }, appear{ graph, duration = 1.5 })

local bars: any, formula: any
for _, n in { 4, 8, 16, 32, 64 } do
  local finer = area{ graph, x = {1, 9}, bars = n, fill = BLUE }
  local sum = tex{ [[\sum_{i=1}^{]] .. n .. [[} f(x_i)\,\Delta x]], size = 0.6, anchor = "baseline", at = {0, 2.7} }
  if bars then
    play(
      appear{ finer, style = "fade", slot = {0, 0.85} },
      disappear{ bars, style = "fade", slot = {0.15, 1} },
      morph{ formula, to = sum }
    )
  else
    play(appear{ finer, sum })
  end
  bars, formula = finer, sum
  wait(0.4)
end

local exact = area{ graph, x = {1, 9}, fill = BLUE }
local integral = tex{ [[\int_1^9 f(x)\,dx]], size = 0.6, anchor = "baseline", at = {0, 2.7} }
play(
  appear{ exact, style = "fade" },
  morph{ formula, to = integral, map = { [ [[\sum]] ] = [[\int]], [ [[\Delta]] ] = "d" } }
)
remove(bars)
wait(1.5)
