-- A filter tweens from none, and blends after it is applied. Within a group that fades, a blend sees only that group.
scene{ size = {320, 180}, background = "#ffff00" }
local box = square{ size = 2, fill = "white", at = {-3, 0}, blend = "multiply" }
add(box, group{ square{ size = 2, fill = "#00ffff", at = {3, 0}, blend = "multiply" }, opacity = 0.5 })
play(tween{ box, filter = "brightness(0)", ease = "linear" })
--? pixel 0 [-3,0] [255,255,0,255]
--? pixel 0.5 [-3,0] [128,128,0,255]
--? pixel 1 [-3,0] [0,0,0,255]
--? pixel 0 [3,0] [128,255,128,255]
