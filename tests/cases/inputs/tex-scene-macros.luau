-- The scene's macros reach formulas, their parts and a morph's map.
scene{ macros = { half = [[\frac{1}{2}]], ["\\inner"] = [[\langle #1, #2 \rangle]], speed = [[\omega]] } }
local f = tex{ [[\half \inner{a}{\speed}]] }
value{ f.width / tex{ [[\frac12 \langle a, \omega \rangle]] }.width, name = "ratio" }
value{ #f:part([[\half]]), name = "glyphs" }
play(morph{ f, to = tex{ "x + y" }, map = { [ [[\speed]] ] = "y" } })
--? at 0 ratio.value 1
--? at 0 glyphs.value 3
