-- Rectangles close in on the area under a curve, whose shape is set by two sliders in the studio.
local BLUE, AMBER, GREY = "#7db4ff", "#ffc266", "#8a91a0"
local height = value{ 1.2, name = "height", range = {0, 2} }
local frequency = value{ 1.1, name = "frequency", range = {0.2, 3} }

local function f(x)
  return 2 + height.value * math.sin(frequency.value * x)
end

local ax = axes{ x = {0, 10, 1}, y = {0, 4, 1}, size = {13, 5}, at = {0, -1.1}, fill = GREY }
local graph = plot{ f, axes = ax, stroke = AMBER, stroke_width = 6, z = 1 }
play(appear{ ax }, appear{ graph, duration = 1.5 })

local bars, formula
for _, n in { 4, 8, 16, 32, 64 } do
  local finer = area{ graph, x = {1, 9}, bars = n, fill = BLUE, fill_opacity = 0.3, stroke = BLUE, stroke_width = 2 }
  local sum = tex{ [[\sum_{i=1}^{]] .. n .. [[} f(x_i)\,\Delta x]], size = 0.6, at = {0, 2.9} }
  if bars then
    play(morph{ bars, to = finer, duration = 0.8 }, morph{ formula, to = sum, duration = 0.8 })
  else
    play(appear{ finer, sum })
  end
  bars, formula = finer, sum
  wait(0.4)
end

local exact = area{ graph, x = {1, 9}, fill = BLUE, fill_opacity = 0.45 }
local integral = tex{ [[\int_1^9 f(x)\,dx]], size = 0.6, at = {0, 2.9} }
play(
  disappear{ bars, style = "fade" },
  appear{ exact, style = "fade" },
  morph{ formula, to = integral, map = { [ [[\sum]] ] = [[\int]], [ [[\Delta]] ] = "d" } }
)
wait(1.5)
