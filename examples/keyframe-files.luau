-- A rocket drawn in SVG counts down by an XML keyframe file, and flies by keys pasted from After Effects.
local rocket = svg{ "assets/rocket.svg", height = 3, at = {-3, -1.83} }
rocket:part("flame").name = "flame"

add(particles{ count = 120, size = {0.02, 0.05}, fill = "#8a91a0" })
add(rect{ size = {16, 1.9}, fill = "#232833", anchor = "down", at = {0, -4.5} }, rocket)
local rim = arc{ radius = 1.3, from = PI / 2, to = PI / 2 - TAU, stroke = "#2c313c", stroke_width = 14, at = {3.5, -0.2} }
add(rim, rim:copy{ name = "dial" })
add(text{ "3", name = "count", size = 1.1, weight = 700, at = {3.5, -0.2} })

-- The file's tracks find their objects by name, as in "count.text".
play(keys{ tracks = load_tracks("assets/countdown.xml") })

mark("lift-off")
add(trace{ rocket, stroke = "#ffc26680", dash = {0.01, 0.18}, stroke_width = 7, z = -1 })
play(keys{ rocket, after_effects = load_tracks("assets/flight.txt") })
wait(0.5)
