-- Three translucent planes cross inside a translucent ball, with a helix round them.
local function pane(fill) return square{ size = 4.5, fill = fill, fill_opacity = 0.5, stroke = "white", stroke_width = 2 } end
local floor, front, side = pane("tomato"), pane("yellowgreen"), pane("skyblue")
local helix = plot{ function(t) return 1.8 * math.cos(6 * t), 1.8 * math.sin(6 * t), 1.125 * t end, x = {-2.5, 2.5} }
local s = space{ floor, front, side, sphere{ radius = 1.35, fill_opacity = 0.6 }, helix, tilt = 65 * DEG, turn = 45 * DEG }
now(rotate{ front, by = PI / 2, axis = {1, 0, 0} }, rotate{ side, by = PI / 2, axis = {0, 1, 0} })
play(tween{ s, turn = s.turn + 0.6, duration = 2, ease = "linear" })
