-- Fades that come and go around the same shapes, masks, shadows, blurs, blends, and things that pass one another.
local function card(x, color)
  return group{ square{ size = 2, fill = color, at = {x, 2} }, circle{ radius = 1, fill = "white", at = {x + 0.8, 1.2} } }
end
local a, b, c = card(-6, "tomato"), card(-3, "teal"), card(0, "gold")
local window = circle{ radius = 1.2, at = {3, 2} }
local clipped = card(4, "orchid")
clipped.clip = window
local cast = square{ size = 2, fill = "white", at = {-5, -2}, shadow = { color = "red", blur = 0.2, offset = {0.5, -0.4} } }
local soft = star{ radius = 1.5, fill = "lime", at = {-1, -2}, blur = 0.1 }
local under, over = square{ size = 2, fill = "orange", at = {3, -2} }, circle{ radius = 1.2, fill = "royalblue", at = {4, -2} }
local ink = circle{ radius = 1, fill = "cyan", at = {-6, 2}, blend = "difference", z = 2 }
add(under, over, cast, soft, ink)
play(appear{ a, b, c, clipped, style = "fade", stagger = 0.5, duration = 0.6 })
under.z = 1
play(tween{ group{ a, b }, opacity = 0.4 }, shift{ window, ink, by = {2, 0} }, tween{ soft, blur = 0.3 }, rotate{ cast, by = 1 })
under.z = -1
play(disappear{ b, c, style = "fade", duration = 0.5 })
