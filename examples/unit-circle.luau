-- `sweep` eases an angle round a circle to unroll its sine, and `skip` cuts the dull part out.
local BLUE, AMBER, GREY = "#7db4ff", "#ffc266", "#8a91a0"
local CENTRE, RADIUS = vec(-5, 0.4), 2

local ax = axes{ x = {0, 13, 2}, y = {-1, 1, 1}, size = {9, 2 * RADIUS}, at = {2.7, 0.4}, labels = false, fill = "#4a5160" }
local tip = dot{ radius = 0.12, fill = AMBER, at = CENTRE + vec(RADIUS, 0), z = 1 }
local pen = dot{ radius = 0.12, fill = BLUE, at = ax:point(0, 0), z = 1 }
local wedge = arc{ radius = 0.5, from = 0, to = 0, at = CENTRE, stroke = AMBER }
local readout = tex{ [[\sin 0.00 = 0.00]], size = 0.6, anchor = "baseline_left", at = {-1.8, -3.3} }
add(ax, circle{ radius = RADIUS, at = CENTRE, stroke = GREY, stroke_width = 3 }, wedge, tip, pen, readout)
add(line{ from = CENTRE, to = tip, stroke = AMBER })
add(line{ from = tip, to = pen, stroke = GREY, stroke_width = 2, dash = 0.08 })

local wave = plot{ math.sin, axes = ax, x = {0, 2 * TAU}, stroke = BLUE, stroke_width = 6 }
local window = rect{ size = {0, 5}, anchor = "left", at = ax:point(0, 0) }
wave.clip = window
add(wave)

local function turn_to(angle)
  tip.at = CENTRE + vec(math.cos(angle), math.sin(angle)) * RADIUS
  pen.at = ax:point(angle, math.sin(angle))
  wedge.to = angle % TAU
  window.size = {pen.x - window.x, 5}
  -- Adding 0 turns −0 into 0.
  readout.text = string.format([[\sin %.2f = %.2f]], angle, math.round(math.sin(angle) * 100) / 100 + 0)
end

sweep{ to = TAU, duration = 5, turn_to }
wait(0.5)

mark("cut")
skip(function()
  sweep{ from = TAU, to = 1.75 * TAU, duration = 4, turn_to }
end)
wait(0.5)

-- The last quarter in stop motion, each pose held for ten frames.
for pose = 1, 7 do
  turn_to((1.75 + pose / 32) * TAU)
  for _ = 1, 10 do
    advance()
  end
end
wait(1)
