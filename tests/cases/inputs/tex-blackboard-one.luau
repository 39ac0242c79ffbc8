-- The double-struck one is the same glyph by its command and as a character.
value{ tex{ [[\mathbb{1}]] }.width / tex{ "𝟙" }.width, name = "ratio" }
--? at 0 ratio.value 1 ~0.02
