-- The eye goes round a surface and its axes.
local ax = axes{ x = {-6, 6, 1}, y = {-5, 5, 1}, z = {-4, 4, 1}, size = {11.8, 11.8, 7.3}, labels = false }
local waves = surface{ function(x, y) return math.sin(x) * math.cos(y) end, x = {-3.4, 3.4}, y = {-3.4, 3.4}, steps = 48 }
local s = space{ ax, waves, tilt = 65 * DEG, turn = 45 * DEG }
play(tween{ s, turn = s.turn + 0.6, duration = 2, ease = "linear" })
