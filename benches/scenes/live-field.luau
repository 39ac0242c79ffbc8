-- A field of 1,000 arrows that follows a value.
local k = value{ 0 }
add(field{ function(x, y) return vec(math.sin(y + k.value), math.cos(x - k.value)) end, x = {-7.6, 8}, y = {-4.32, 4.32}, step = {0.4, 0.36} })
play(tween{ k, value = 6, duration = 4, ease = "linear" })
