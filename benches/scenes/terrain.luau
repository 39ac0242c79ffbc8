-- The eye goes round a million triangles.
local hills = surface{ function(x, y) return math.noise(x, y) end, x = {-4, 4}, y = {-4, 4}, steps = 708, grid = false }
local s = space{ hills, tilt = 1.1 }
play(tween{ s, turn = 0.6, duration = 2, ease = "linear" })
