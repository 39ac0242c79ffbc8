-- Animations are values: the same three are played together, in sequence, there and back as one, and rewound.
local block = square{ size = 1.6, radius = 0.2, fill = "#7db4ff", at = {-4.5, 0.7} }
local caption = code{ "", language = "luau", size = 0.38, anchor = "baseline", at = {0, -2.6} }
local ghost = block:copy{ fill = "none", stroke = "#4a5160", stroke_width = 3, dash = 0.1 }
add(ghost, ghost:copy{ at = {4.5, 0.7}, rotation = PI / 4 }, block, caption)

local slide = shift{ block, by = {9, 0} }
local turn = rotate{ block, by = -PI * 0.75 }
local warm = tween{ block, fill = "#ffc266", duration = 0.5 }

local function show(source, animation)
  caption.text = source
  wait(0.4)
  local clip = play(animation)
  wait(0.3)
  return clip
end

local first = show("together{ slide, turn, warm }", together{ slide, turn, warm })
show("rewind(clip)", rewind(first))

local second = show("sequence{ slide, turn, warm, gap = 0.3 }", sequence{ slide, turn, warm, gap = 0.3 })
show("rewind(clip, { duration = 1 })", rewind(second, { duration = 1 }))

local steps = sequence{ slide, pause(0.2), turn, warm }
show('steps:with{ ease = "back_and_forth", duration = 4 }', steps:with{ ease = "back_and_forth", duration = 4 })
show("appear{ block, reverse = true }", appear{ block, reverse = true })
