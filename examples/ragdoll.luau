-- A ragdoll of pinned limbs with limited joints is knocked down a flight of stairs by a pendulum.
local BLUE, DEEP, GREY = "#7db4ff", "#4a78c2", "#2c313c"
local FEET = vec(-3.9, -0.5)

local stairs = path{ "M-9 -0.5 H-3.4 V-1.2 H-2.2 V-1.9 H-1 V-2.6 H0.2 V-3.3 H1.4 V-4 H9 V-5 H-9 Z", fill = GREY }
local bodies, joints = {}, {}

-- A limb runs from one height above the feet to another, and is pinned to its parent at the first.
local function limb(from: number, to: number, width: number, fill: string, parent: Object?, limits: Point?)
  local size = {width, math.abs(to - from) + width * 0.6}
  local shape = rect{ size = size, radius = width / 2, fill = fill, at = FEET + vec(0, (from + to) / 2) }
  add(shape)
  table.insert(bodies, body{ shape, figure = "doll", friction = 0.25 })
  if parent then
    table.insert(joints, pin{ parent, shape, at = FEET + vec(0, from), limits = limits })
  end
  return shape
end

local torso = limb(1.45, 2.3, 0.5, BLUE)
limb(2.6, 2.85, 0.52, "white", torso, {-0.6, 0.6})
for _, fill in { DEEP, "#b9d6ff" } do
  local sway = if fill == DEEP then 0.5 else 0
  limb(0.75, 0.08, 0.24, fill, limb(1.4, 0.75, 0.3, fill, torso, {-0.4 - sway, 1.8 - sway}), {-2.2, 0})
  limb(1.75, 1.25, 0.17, fill, limb(2.28, 1.75, 0.2, fill, torso, {-2 + sway, 3 - sway}), {0, 2.4})
end

local HOOK = vec(-4.2, 4.2)
local weight = circle{ radius = 0.5, fill = "#ffc266", at = HOOK + vec(-2.9, -0.3), z = 1 }
add(stairs, weight, dot{ at = HOOK }, line{ from = HOOK, to = weight, stroke = "#8a91a0" })
table.insert(bodies, body{ weight, density = 6 })
table.insert(joints, pin{ weight, at = HOOK })

wait(0.5)
play(physics{ dynamic = bodies, static = { stairs }, joints = joints, duration = 4.5 })
