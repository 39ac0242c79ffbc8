-- A UI motion study: a sheet springs up, refuses with a shake, works with a spinner, and moves on to a receipt.
-- It exports to Lottie, and `inbetween check --json` gives each animation as CSS.
scene{ background = "#e9ecf2", ease = "cubic-bezier(0.2, 0, 0, 1)" }
local INK, GREY, PALE, BLUE, RED, GREEN = "#171a21", "#7b8394", "#d5dae3", "#3563f0", "#e5484d", "#1fa971"
local SNAP = "spring(260, 22)"

local screen = rect{ size = {5.6, 7.6}, radius = 0.5, fill = "white" }
screen.shadow = { color = "#1b254026", blur = 0.35, offset = {0, -0.2} }
local heading = text{ "Your order", size = 0.48, weight = 700, fill = INK, anchor = "left", at = {-2.3, 2.9} }
local rows = {}
for i, item in { {"Pencils", "12.00", "#ffc266"}, {"Paper", "8.50", "#7db4ff"}, {"Peg bar", "21.50", "#ff8f80"} } do
  local y = 2.8 - i
  rows[i] = group{
    square{ size = 0.7, radius = 0.18, fill = item[3], at = {-1.95, y} },
    text{ item[1], size = 0.3, weight = 550, fill = INK, anchor = "baseline_left", at = {-1.35, y - 0.11} },
    text{ item[2], size = 0.3, fill = GREY, anchor = "baseline_right", at = {2.3, y - 0.11} },
  }
end
local terms = text{ "Accept the terms", size = 0.3, fill = GREY, anchor = "left", at = {-2.3, -1.5} }
local switch = rect{ size = {1, 0.56}, radius = 0.28, fill = PALE, at = {1.8, -1.5} }
local knob = circle{ radius = 0.22, fill = "white", at = {1.58, -1.5} }
local button = rect{ size = {4.6, 0.9}, radius = 0.45, fill = BLUE, at = {0, -2.8} }
local pay = text{ "Pay 42.00", size = 0.32, weight = 650, at = button.at }

local function tap(point)
  local ring = circle{ radius = 0.55, fill = INK, opacity = 0.3, at = point, z = 1 }
  start(together{ appear{ ring, style = "grow" }, tween{ ring, opacity = 0, ease = "linear" }, duration = 0.5 })
  wait(0.1)
end

play(move_in{ screen, name = "sheet", from = "down", ease = "spring(140, 20)", duration = 0.8 })
local form = { heading, rows[1], rows[2], rows[3], group{ terms, switch, knob } }
local content: { any } = { form, group{ button, pay } }
now(shift{ content, by = {0, -0.4} })
play(
  shift{ content, name = "rows", by = {0, 0.4}, duration = 0.5, interval = 0.06 },
  appear{ content, style = "fade", duration = 0.5, interval = 0.06 }
)
wait(0.4)

mark("refuse")
tap(button.at)
local function shake(t: number)
  return math.sin(t * 3 * TAU) * (1 - t)
end
play(
  shift{ button, pay, name = "shake", by = {0.25, 0}, duration = 0.6, ease = shake },
  highlight{ terms, switch, color = RED, duration = 1.1, ease = "linear" }
)

mark("accept")
tap(switch.at)
play(shift{ knob, name = "toggle", by = {0.44, 0}, ease = SNAP }, tween{ switch, fill = GREEN, duration = 0.3 })

mark("work")
tap(button.at)
play(tween{ button, name = "collapse", size = {0.9, 0.9}, duration = 0.5 }, disappear{ pay, style = "fade", duration = 0.15 })
local spinner = circle{ radius = 0.25, stroke = "white", stroke_width = 6, trim = {0, 0.1}, at = button.at }
play(
  rotate{ spinner, by = -2 * TAU, duration = 1.3, ease = "linear" },
  tween{ spinner, trim = {0, 0.75}, duration = 1.3, behavior = "back_and_forth_linear", ease = "sine_in_out" }
)
remove(spinner)

mark("done")
local old = group{ form, clip = screen }
local tick = path{ "M-0.36 0.9 L-0.1 0.62 L0.38 1.16", stroke = "white", stroke_width = 14, join = "round", z = 1 }
local paid = text{ "Paid", size = 0.6, weight = 700, fill = INK, at = {0, -0.6} }
local note = text{ "Your receipt is on its way.", size = 0.3, fill = GREY, at = {0, -1.3} }
play(
  shift{ old, name = "leave", by = {-5.6, 0}, duration = 0.6 },
  tween{ button, name = "rise", at = {0, 0.9}, scale = 1.9, fill = GREEN, ease = SNAP, duration = 0.8 },
  appear{ tick, duration = 0.9, slot = {0.45, 1} },
  appear{ paid, note, style = "fade", duration = 1, slot = {0.35, 1}, stagger = 0.3 }
)
wait(1.2)
