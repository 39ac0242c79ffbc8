-- Seeds spiral out from the centre, each a golden angle further round than the last, into a sunflower.
local COUNT, GOLDEN = 420, PI * (3 - math.sqrt(5))

local seeds, flights = {}, {}
for i = 1, COUNT do
  local share, angle = i / COUNT, i * GOLDEN
  seeds[i] = dot{ radius = 0.05 + 0.07 * share, fill = mix("#ff6b5e", "#ffd98a", share) }
  seeds[i].at = vec(math.cos(angle), math.sin(angle)) * 0.01
  flights[COUNT + 1 - i] = together{
    orbit{ seeds[i], by = PI, radius = 4 * math.sqrt(share), duration = 2.5, ease = "cubic_out" },
    appear{ seeds[i], style = "grow", duration = 0.8 },
  }
end
play(together{ flights, name = "bloom", interval = 0.006 })

-- A slight twist, growing outwards, trades one family of spirals for another.
local function twist(i: number)
  return i * 0.02
end
play(orbit{ seeds, name = "twist", by = twist, duration = 6, behavior = "back_and_forth_linear", ease = "sine_in_out" })
