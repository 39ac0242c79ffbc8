-- Ten seconds of a plot that follows a value.
local k, ax = value{ 1 }, axes{}
add(ax, plot{ function(x) return math.sin(k.value * x) end, axes = ax })
play(tween{ k, value = 3, duration = 10, ease = "linear" })
