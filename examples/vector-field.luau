-- A pendulum's phase plane as a `field` and a `flow`, which follow the friction as it is tweened.
local friction = value{ 0, name = "friction" }
local function swing(angle, speed)
  return vec(speed, -2 * math.sin(angle) - friction.value * speed)
end

local ax = axes{ x = {-7, 7, PI, title = [[$\theta$]]}, y = {-3.5, 3.5, title = [[$\dot\theta$]]}, size = {14, 7}, at = {0, -0.2}, halo = true, z = 1 }
local arrows = field{ swing, axes = ax }
local streaks = flow{ swing, axes = ax, step = 0.35 }
local readout = text{ "", size = 0.4, anchor = "baseline_left", at = {-7, 3.8} }
drive{ readout, by = friction, text = "friction %.2f" }

play(appear{ ax }, appear{ arrows, style = "grow", stagger = 0.6, duration = 1.5 }, appear{ readout, style = "fade" })
wait(1)
play(tween{ arrows, opacity = 0.3 }, appear{ streaks, style = "fade" })
wait(1)
play(tween{ friction, value = 0.8, duration = 3 })
wait(2)
