-- `pixels` colours the plane by the argument of a complex function, and `contour` follows its modulus.
local function f(x: number, y: number)
  -- (z² − 1)(z − 2 − i)² / (z² + 2 + 2i), as its modulus and its argument.
  local a, b = x * x - y * y, 2 * x * y
  local modulus = math.sqrt(((a - 1)^2 + b^2) / ((a + 2)^2 + (b + 2)^2)) * ((x - 2)^2 + (y - 1)^2)
  return modulus, math.atan2(b, a - 1) + 2 * math.atan2(y - 1, x - 2) - math.atan2(b + 2, a + 2)
end

local ax = axes{ x = {-3, 3, 1}, y = {-3, 3, 1}, size = 7.6, at = {-3.2, 0}, halo = "#00000070", z = 1 }
local picture = pixels{ axes = ax, function(x, y)
  local modulus, argument = f(x, y)
  return hsl(argument, 0.8, 0.42 + 0.16 * (math.log(modulus, 2) % 1))
end }
local level = contour{ function(x, y) return math.log((f(x, y))) end, axes = ax, levels = {-2}, stroke_width = 6 }
local notes = prose{ [[
  ## Domain colouring

  $$f(z) = \frac{(z^2 - 1)(z - 2 - i)^2}{z^2 + 2 + 2i}$$

  - The **hue** is $\arg f(z)$.
  - Each band *doubles* $|f(z)|$.
  - The white line is one level of $|f(z)|$, as it rises.
]], size = 0.38, wrap = 6, at = {4.4, 0} }

play(appear{ picture, style = "fade" }, appear{ ax }, appear{ notes, by = {0, 0.4} })
play(appear{ level })
play(tween{ level, levels = {2.6}, duration = 4 })
wait(1)
