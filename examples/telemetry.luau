-- A dashboard played from a CSV of telemetry, with a needle whose keys are km/h rather than seconds.
scene{ background = "#0e1014" }
local GREY, DARK, BLUE, AMBER, RED = "#8a91a0", "#232833", "#7db4ff", "#ffc266", "#ff6b5e"
local lap = load_tracks("assets/lap.csv", { key = "ms", scale = 0.001 })
local routines = load_tracks("assets/dashboard.zip") -- startup.xml and shutdown.xml, which key "speed.value"

local CENTRE = vec(-3.7, -0.3)
local angle = track{ {0, 225 * DEG}, {240, -45 * DEG} }
local function on_dial(kmh: number, radius: number)
  return CENTRE + vec(math.cos(angle(kmh)), math.sin(angle(kmh))) * radius
end

local rim = arc{ radius = 3.3, from = angle(0), to = angle(240), at = CENTRE, stroke = DARK, stroke_width = 16 }
local glow = rim:copy{ trim = {0, 0} }
local ticks = {}
for kmh = 0, 240, 10 do
  local tick = line{ from = on_dial(kmh, 3.05), to = on_dial(kmh, 2.92), stroke = GREY }
  table.insert(ticks, tick)
  if kmh % 40 == 0 then
    tick.to, tick.stroke = on_dial(kmh, 2.75), "white"
    table.insert(ticks, text{ kmh, size = 0.32, fill = GREY, at = on_dial(kmh, 2.3) })
  end
end
local needle = polygon{ points = { {0, 0.08}, {2.7, 0}, {0, -0.08} }, fill = "white", anchor = "left", at = CENTRE }
local hub = circle{ radius = 0.2, fill = DARK, stroke = "white", at = CENTRE }
local readout = text{ "0", size = 0.95, weight = 650, at = CENTRE - vec(0, 2.1) }
local unit = text{ "km/h", size = 0.3, fill = GREY, at = CENTRE - vec(0, 2.85) }

local ax = axes{ x = {0, 12, 2}, y = {0, 240, 80}, size = {5.4, 3}, at = {4.3, 1.4}, fill = GREY }
local graph = plot{ lap.speed, axes = ax, stroke = BLUE }
local marker = dot{ on = graph, x = 0, radius = 0.1 }
local function caption(words, at)
  return text{ words, size = 0.22, letter_spacing = 0.15, fill = GREY, anchor = "left", at = at }
end
local gear = text{ "1", size = 1.2, weight = 650, at = {6.5, -2} }
local panel = { ax, graph, marker, gear, caption("GEAR", {6.17, -2.85}) }
local function pedal(label, colour, y)
  local bar = line{ from = {1.6, y}, to = {5.2, y}, stroke = DARK, stroke_width = 18 }
  local level = bar:copy{ stroke = colour, trim = {0, 0} }
  table.insert(panel, group{ bar, level, caption(label, {1.53, y + 0.35}) })
  return level
end
local throttle, brake = pedal("THROTTLE", AMBER, -1.85), pedal("BRAKE", RED, -2.85)

local speed = value{ 0, name = "speed" }
drive{ needle, by = speed, rotation = angle }
drive{ readout, by = speed, text = "%.0f" }
drive{ glow, by = speed, trim = track{ {0, {0, 0}}, {240, {0, 1}} } }
drive{ glow, by = speed, stroke = track{ {80, BLUE}, {150, "#c79bff"}, {210, RED} } }

play(
  appear{ rim },
  appear{ ticks, style = "fade", stagger = 0.7 },
  appear{ glow, needle, hub, readout, unit, panel, style = "fade" }
)
play(keys{ tracks = routines.startup })

mark("lap")
start(keys{ speed, value = lap.speed })
start(keys{ marker, x = { {0, 0}, {12, 12} } })
each_frame{ duration = lap.speed.to, function(t)
  throttle.trim, brake.trim = {0, lap.throttle(t)}, {0, lap.brake(t)}
  gear.text = math.floor(lap.gear(t))
end }
play(keys{ tracks = routines.shutdown }, tween{ brake, trim = {0, 0}, duration = 0.6 })
wait(0.5)
