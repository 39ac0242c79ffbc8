-- What a format cannot hold as vectors.
local world = space{ cuboid{ size = 2, fill = "tomato" }, tilt = 1, at = {-4, 0} }
local gray = group{ circle{ radius = 1.5, fill = "red", at = {3, 0} }, filter = "invert(1)" }
add(world, gray, text{ "over", size = 1.5 })
play(tween{ world, turn = 1, duration = 0.3 })
play(shift{ gray, by = {1, 1}, duration = 0.2 }, disappear{ world, style = "fade", duration = 0.2 })
