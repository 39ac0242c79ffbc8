-- Clips are scheduled on one another's starts and ends, while a spinner runs for ever until it is stopped.
local GREY, DARK = "#a0a6b0", "#2c313c"
local SCALE = 2 -- units a second

local function job(label: string, row: number, begins: number, seconds: number, colour: string)
  local y = 2.6 - row * 1.1
  local bar = rect{ size = {0, 0.55}, radius = 0.12, fill = colour, anchor = "left", at = {-3.6 + begins * SCALE, y} }
  add(text{ label, font = "monospace", size = 0.26, fill = GREY, anchor = "baseline_left", at = {-7.2, y - 0.09} })
  add(line{ from = {-3.6, y}, to = {7, y}, stroke = DARK, stroke_width = 2 })
  return tween{ bar, name = label, size = {seconds * SCALE, 0.55}, duration = seconds, ease = "linear" }
end

local fetch = start(job("at the cursor", 1, 0, 1.5, "#7db4ff"))
start(job("with it, +0.5 s", 2, fetch.start + 0.5, 1.6, "#7db4ff"), { with = fetch, offset = 0.5 })
local build = start(job("after it", 3, fetch.finish, 1.8, "#ffc266"), { after = fetch })
start(job("at 2.5 s", 4, 2.5, 1.5, "#ffc266"), { at = 2.5 })
local ship = start(job("after that, +0.4 s", 5, build.finish + 0.4, 1.5, "#6fdcb0"), { after = build, offset = 0.4 })

local playhead = line{ from = {-3.6, 2.1}, to = {-3.6, -3.5}, stroke = "white", stroke_width = 3, z = 1 }
start(shift{ playhead, by = {ship.finish * SCALE, 0}, duration = ship.finish, ease = "linear" })

local status = text{ "Building", size = 0.62, weight = 650, anchor = "baseline_left", at = {-6.2, 3.18} }
local spinner = circle{ radius = 0.3, stroke = "#7db4ff", stroke_width = 9, trim = {0, 0.7}, at = {-6.9, 3.4} }
add(status)
local spinning = start(forever(rotate{ spinner, by = -TAU, duration = 0.8, ease = "linear" }))
wait(ship)
spinning:stop()

status.text = "Shipped"
play(together{ tween{ spinner, trim = {0, 1}, stroke = "#6fdcb0" }, disappear{ playhead }, duration = 0.4 })
wait(1)
