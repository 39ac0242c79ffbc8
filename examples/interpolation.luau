-- An animation is a function of time, built up from X(t) = t by mapping its range and its domain and easing it.
local BLUE, AMBER, GREY = "#7db4ff", "#ffc266", "#8a91a0"

local ax = axes{ x = {0, 3, 1}, y = {0, 3, 1}, size = {5.6, 5.6}, at = {-3.9, 0}, grid = true, fill = GREY }
local caption = text{ "", size = 0.36, fill = GREY, anchor = "baseline", at = {3.7, 1.2} }
add(ax, caption)

local graph: any, formula: any
local function stage(words, source, from, to, seconds: number, ease)
  local e = curve(ease)
  local function X(t: number)
    return mix(from, to, e(t / seconds))
  end
  local new_graph = plot{ X, axes = ax, x = {0, seconds}, stroke = BLUE, stroke_width = 7 }
  local new_formula = tex{ source, size = 0.56, anchor = "baseline", at = {3.7, 2.1} }
  caption.text = words
  if graph then
    play(morph{ graph, to = new_graph }, morph{ formula, to = new_formula })
  else
    play(appear{ new_graph, new_formula })
  end
  graph, formula = new_graph, new_formula
  local rider = dot{ on = graph, x = 0, radius = 0.13, fill = AMBER }
  play(tween{ rider, x = seconds, duration = seconds, ease = "linear" })
  start(disappear{ rider, style = "grow", duration = 0.3 })
end

stage("From 0 to 1, in one second", "X(t) = t", 0, 1, 1, "linear")
stage("From a to b", [[X(t) = a + (b - a)\,t]], 0.5, 2.5, 1, "linear")
stage("In any time", [[X(t) = a + (b - a)\,t / \tau]], 0.5, 2.5, 3, "linear")
stage("With any easing", [[X(t) = a + (b - a)\,e(t / \tau)]], 0.5, 2.5, 3, "back_in_out")

caption.text = "For each part of a point or a colour"
for i, space in { "srgb", "oklab" } :: { any } do
  local y = 0.7 - i * 1.5
  add(text{ space, font = "monospace", size = 0.26, fill = GREY, anchor = "baseline_left", at = {0.6, y + 0.5} })
  for k = 0, 10 do
    local swatch = circle{ radius = 0.26, fill = "#2040ff", at = {0.85, y} }
    local part_way = `smooth | restrict(0, {k / 10})`
    start(tween{ swatch, at = {6.55, y}, fill = "#ffe020", color_space = space, duration = 1.5, ease = part_way })
  end
end
wait(3)
