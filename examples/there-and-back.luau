-- Six ways to go there and come back, which show what belongs in `behavior` and what in `ease`.
local function linger(t: number)
  return math.min(t / 0.3, 1, (1 - t) / 0.3)
end

local trips: { { any } } = {
  { "At constant speed", { ease = "back_and_forth_linear" } },
  { "Eased on both legs", { behavior = "back_and_forth_linear" } },
  { "Thrown", { ease = "back_and_forth" } },
  { "Thrown, with bounces", { ease = "back_and_forth_bounce2" } },
  { "Three round trips", { behavior = "back_and_forth_linear", times = 3 } },
  { "With a rest at the far end", { behavior = linger } },
}
add(text{ "There and back", size = 0.62, weight = 650, anchor = "left", at = {-7, 3.6} })

local shifts = {}
for i, trip in trips do
  local y = 3.2 - i * 1.1
  local ball = circle{ radius = 0.26, fill = mix("#6fb1ff", "#ff8fa3", (i - 1) / 5), at = {-1.5, y} }
  add(text{ trip[1], size = 0.36, fill = "#a0a6b0", anchor = "baseline_left", at = {-7, y - 0.12} })
  add(line{ from = {-1.5, y}, to = {6.7, y}, stroke = "#2c313c" }, ball)
  shifts[i] = shift{ ball, name = trip[1], by = {8.2, 0}, duration = 4.5 }:with(trip[2])
end
wait(0.4)
play(shifts)
wait(0.6)
