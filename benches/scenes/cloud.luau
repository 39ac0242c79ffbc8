-- The eye goes round 100,000 points.
local s = space{ particles{ count = 100000, area = {6, 6, 4}, size = 0.02 }, tilt = 1.1 }
play(tween{ s, turn = 0.6, duration = 2, ease = "linear" })
