-- A logo sting with a soft shadow and a masked wordmark, made to be laid over video.
-- Keep its alpha: inbetween render logo-sting.luau -o sting.mov --transparent
local SLIDE = vec(-4.1, 0)

local ring = circle{ radius = 0.2, stroke = "#ffc266", stroke_width = 40 }
local tile = square{
  size = 2.2,
  radius = 1.1,
  rotation = PI / 2,
  fill = gradient{ "#ffc266", "#ff5f6d", from = "up_left", to = "down_right" },
  shadow = { color = "#ff5f6d59", blur = 0.4, offset = {0, -0.15} },
}
local rays = {}
for i = 1, 10 do
  local way = vec(math.cos(i * TAU / 10), math.sin(i * TAU / 10))
  rays[i] = line{ from = way * 1.5, to = way * 3, stroke = "white", stroke_width = 7, trim = {0, 0} }
end
play(
  appear{ tile, style = "grow", ease = "spring(150, 13)" },
  tween{ tile, radius = 0.55, rotation = 0, duration = 1, ease = "expo_in_out" },
  tween{ ring, radius = 2.6, stroke_width = 0, duration = 0.8, ease = "expo_out" },
  keys{ rays, trim = track{ {0.1, {0, 0}}, {0.35, {0.2, 0.8}}, {0.8, {1, 1}, ease = "cubic_out"} } }
)
remove(ring, rays)

-- The mark is a ball and its inbetweens.
local balls = {}
for i = 1, 3 do
  balls[i] = circle{ radius = 0.36, fill = "white", opacity = 1 / (4 - i) ^ 1.2, at = {-0.38, -0.38} }
end
play(appear{ balls, style = "grow", duration = 0.25, ease = "back_out" })
start(shift{ balls, by = function(i: number) return vec(0.38, 0.38) * (i - 1) end, duration = 0.6, ease = "back_out" })
wait(0.3)

local logo = group{ tile, balls, z = 1 }
local window = rect{ size = {12, 3}, anchor = "left", at = {1.1, 0} }
local word = text{ "inbetween", size = 1.55, weight = 700, letter_spacing = -0.03, clip = window }
word.at = {1 - word.width / 2, 0.2} -- just short of the window, which hides it
local motto = text{ "SAVE  SEE  SCRUB", size = 0.3, weight = 550, letter_spacing = 0.5, fill = "#ffc266" }
motto.at = {motto.width / 2 - 2.38, -0.8}
play(
  shift{ logo, window, by = SLIDE, duration = 1.1, ease = "expo_in_out" },
  tween{ word, x = word.width / 2 - 2.4, duration = 1.1, ease = "expo_in_out" },
  appear{ motto, style = "fade", duration = 1.6, slot = {0.45, 1}, stagger = 0.6 }
)
wait(1.2)
play(disappear{ motto, word, logo, style = "fade", duration = 0.6, stagger = 0.3 })
