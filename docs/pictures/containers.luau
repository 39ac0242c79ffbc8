-- When three children of 1, 2 and 1 seconds run in each container. Each bar grows with its child.
scene{ size = {1500, 640} }

local CONTAINERS = {
  { "together{ a, b, c }", together, {} },
  { "together{ a, b, c, stagger = 0.5 }", together, { stagger = 0.5 } },
  { "together{ a, b, c, interval = 0.75 }", together, { interval = 0.75 } },
  { "sequence{ a, b, c, gap = 0.5 }", sequence, { gap = 0.5 } },
  { "sequence{ a, b, c, duration = 2 }", sequence, { duration = 2 } },
}
local CHILDREN = { { 1, "#7db4ff" }, { 2, "#7fd1a0" }, { 1, "#ff8f87" } }
local ZERO, SECOND = -1.2, 2.15

for second = 0, 5 do
  local x = ZERO + second * SECOND
  add(line{ from = {x, 4}, to = {x, -3.5}, stroke = "#3a3e45" }, text{ `{second} s`, size = 0.3, fill = "#a0a6b0", at = {x, -3.9} })
end
for row, container in CONTAINERS do
  local y, children = 4.75 - row * 1.5, {}
  add(text{ container[1], size = 0.38, font = "monospace", fill = "#ffc266", anchor = "left", at = {-10, y} })
  for i, child in CHILDREN do
    local progress, level = value{ 0 }, y + (2 - i) * 0.34
    local bar = rect{ size = {0, 0.26}, radius = 0.08, fill = child[2], anchor = "left" }
    children[i] = tween{ progress, value = 1, duration = child[1], ease = "linear" }
    add(bar)
    always(function(t)
      if progress.value == 0 then
        bar.at = {ZERO + t * SECOND, level}
      else
        bar.size = {ZERO + t * SECOND - bar.at.x, 0.26}
      end
      if progress.value == 1 then
        stop()
      end
    end)
  end
  start(container[2](children):with(container[3]))
end
