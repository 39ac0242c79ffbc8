-- The letters of a sentence fall into a bowl as rigid bodies, and then the fall is rewound.
local words = text{ "What goes up\nmust come down", size = 1.25, weight = 800, align = "center", at = {0, 2.4} }
for i = #words.parts - 3, #words.parts do
  words[i].fill = "#ffc266"
end
local bowl = path{ "M-6.5 0.5 C-5 -5.2 5 -5.2 6.5 0.5", stroke = "#3a4150", stroke_width = 8 }
local peg = circle{ radius = 0.35, fill = "#7db4ff", at = {0.4, -0.6} }

play(appear{ words, style = "fade", stagger = 0.6 }, appear{ bowl, peg })
wait(0.5)

local letters = {}
for i, letter in words.parts do
  letters[i] = body{ letter, bounce = 0.25, friction = 0.3, velocity = {math.random() - 0.5, math.random() * 3} }
end
local fall = play(physics{ dynamic = letters, static = { bowl, peg }, duration = 4.5 })
play(rewind(fall, { duration = 2, ease = "cubic_in_out" }))
wait(1)
