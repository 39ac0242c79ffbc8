-- Fourier epicycles trace an SVG, which `:along` samples and `animate` turns.
local SAMPLES, TERMS = 256, 30
local drawing = svg{ "assets/quaver.svg", height = 7.5 }

local function turned(v: vector, by: number)
  return vec(v.x * math.cos(by) - v.y * math.sin(by), v.x * math.sin(by) + v.y * math.cos(by))
end

local points = {}
for n = 1, SAMPLES do
  points[n] = drawing:along(n / SAMPLES)
end

-- The frequencies are 0, 1, −1, 2, −2 and so on.
local terms = {}
for k = 0, 2 * TERMS do
  local frequency = if k % 2 == 1 then (k + 1) / 2 else -k / 2
  local arm = vec(0, 0)
  for n, point in points do
    arm += turned(point, -TAU * frequency * n / SAMPLES) / SAMPLES
  end
  local wheel = circle{ radius = vector.magnitude(arm), stroke = "#7db4ff60", stroke_width = 2 }
  table.insert(terms, { frequency = frequency, arm = arm, wheel = wheel, spoke = arrow{ from = {0, 0}, to = arm, stroke_width = 3 } })
end

local pen = dot{ fill = "#ffc266" }
local function pose(p)
  local at = vec(0, 0)
  for _, term in terms do
    term.wheel.at, term.spoke.from = at, at
    at += turned(term.arm, TAU * term.frequency * p)
    term.spoke.to = at
  end
  pen.at = at
end

pose(0)
add(trace{ pen, stroke = "#ffc266", stroke_width = 6 })
play(animate{ pose, duration = 8, ease = "linear" })
wait(1)
