-- A flat plot tilts up into depth, and sweeps out a solid of revolution.
local function f(x: number)
  return 1.3 + 0.6 * math.sin(1.4 * x) + 0.08 * x
end

local ax = axes{ x = {0, 7, 1, title = "$x$"}, y = {-3, 3, 1}, size = {8.4, 7.2} }
local curve = plot{ f, axes = ax, x = {0.5, 6}, stroke = "#ffd166", stroke_width = 6 }
local under = area{ curve }
local swept = value{ 0 }
local shell = surface{
  function(x, share)
    local angle = share * swept.value
    return vec(x, f(x) * math.cos(angle), f(x) * math.sin(angle))
  end,
  axes = ax, x = {0.5, 6}, y = {0, 1}, fill = "#5b9bf0", fill_opacity = 0.8,
}
local blade = group{ curve, under }
local s = space{ ax, blade, shell, at = {1, 0.2}, scale = 0.95 }
local volume = tex{ [[V = \pi \int_a^b f(x)^2 \, dx]], size = 0.6, at = {-5.4, 3.4} }

play(appear{ ax })
play(appear{ curve })
play(appear{ under, style = "fade" })
play(tween{ s, tilt = 62 * DEG, turn = 28 * DEG, duration = 2 })
add(shell)
play(
  tween{ swept, value = TAU, duration = 3 },
  rotate{ blade, by = TAU, axis = {1, 0, 0}, around = ax:point(0, 0), duration = 3 },
  appear{ volume, duration = 2 }
)
play(tween{ s, turn = 60 * DEG, tilt = 72 * DEG, duration = 2 })
