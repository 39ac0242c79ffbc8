-- Ten seconds of a contour, over the whole view, that follows a value.
local k = value{ 1 }
add(contour{ function(x, y) return y * y - x * x * x + k.value * x - 1 end })
play(tween{ k, value = 4, duration = 10, ease = "linear" })
