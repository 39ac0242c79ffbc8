-- A maths explainer: a secant closes in on the tangent while the derivative of x² is worked out beside it.
local BLUE, AMBER, GREY = "#7db4ff", "#ffc266", "#8a91a0"

local function f(x: number)
  return x * x
end

local title = text{ "How steep is a parabola?", size = 0.62, weight = 650, anchor = "left", at = {-7, 3.6} }
local ax = axes{ x = {0, 2.5, 0.5}, y = {0, 6, 1}, size = {5.8, 6}, at = {-3.7, -0.6}, fill = GREY }
local graph = plot{ f, axes = ax, x = {0, 2.42}, stroke = BLUE, stroke_width = 6 }
local label = tex{ "y = x^2", size = 0.5, fill = BLUE, at = ax:point(1.8, 5.5) }
play(appear{ title, style = "fade" }, appear{ ax, duration = 1.2 })
play(appear{ graph }, appear{ label, style = "fade", slot = {0.6, 1} })

mark("secant")
local p = dot{ on = graph, x = 1, radius = 0.1, z = 2 }
local q = dot{ on = graph, x = 2.1, radius = 0.1, z = 2, fill = AMBER }
local secant = line{ from = {0, 0}, to = {1, 0}, stroke = AMBER }
local run = line{ from = {0, 0}, to = {1, 0}, stroke = GREY, stroke_width = 3, dash = {0.08, 0.1} }
local rise = run:copy()
local h = tex{ "h", size = 0.45, fill = AMBER }
always(function()
  local way, corner = vector.normalize(q.at - p.at), vec(q.at.x, p.at.y)
  secant.from, secant.to = p.at - way * 1.1, q.at + way * 1.6
  run.from, run.to, rise.from, rise.to = p.at, corner, corner, q.at
  h.at = mix(p.at, corner, 0.5) - vec(0, 0.35)
end)
play(appear{ p, q, style = "grow", ease = "back_out", duration = 0.6, stagger = 0.3 })
play(appear{ secant, run, rise, h, stagger = 0.5, duration = 1.2 })

local caption = text{ "", size = 0.36, fill = GREY, anchor = "baseline", at = {3.8, -1.7} }
local formula: any
local function step(source: string, words: string)
  local following = tex{ source, size = 0.62, anchor = "baseline", at = {3.8, 0} }
  if source:find("h", 1, true) then
    following:part("h").fill = AMBER
  end
  caption.text = words
  play(
    if formula then morph{ formula, to = following, duration = 1.2 } else appear{ following, duration = 1.2 },
    appear{ caption, style = "fade", duration = 1.2, slot = {0.4, 1} }
  )
  formula = following
  wait(1)
  play(disappear{ caption, style = "fade", duration = 0.3 })
end

mark("derivation")
step([[m = \frac{(x + h)^2 - x^2}{h}]], "The secant's slope is rise over run.")
step([[m = \frac{x^2 + 2xh + h^2 - x^2}{h}]], "Expand the square.")
step([[m = \frac{2xh + h^2}{h}]], "The squares of x cancel.")
step([[m = 2x + h]], "Divide through.")

mark("limit")
start(tween{ q, x = 1.001, duration = 2.5 })
start(disappear{ h, style = "fade", duration = 2.5, slot = {0.6, 0.9} })
step([[m = 2x + 0]], "Now let the step shrink to nothing.")

local result = tex{ [[\frac{d}{dx} x^2 = 2x]], size = 1, anchor = "baseline", at = {3.8, 0} }
play(morph{ formula, to = result, duration = 1.2 })
play(
  highlight{ result, style = "box", duration = 1.5 },
  shift{ p, q, by = {1, 0}, duration = 3, behavior = "back_and_forth_linear" }
)
wait(1)
