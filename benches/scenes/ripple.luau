-- A surface that follows a value, while the eye goes round it.
local phase = value{ 0 }
local ax = axes{ x = {-6, 6, 1}, y = {-5, 5, 1}, z = {-4, 4, 1}, size = {11.8, 11.8, 7.3}, labels = false }
local rings = surface{
  function(x, y) return 0.9 * math.sin(1.8 * math.sqrt(x * x + y * y) - phase.value) end,
  x = {-3.4, 3.4}, y = {-3.4, 3.4}, steps = 48,
}
local s = space{ ax, rings, tilt = 65 * DEG, turn = 45 * DEG }
play(together{ tween{ s, turn = s.turn + 0.6, ease = "linear" }, tween{ phase, value = PI, ease = "linear" }, duration = 2 })
