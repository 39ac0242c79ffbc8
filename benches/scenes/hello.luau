-- One square that appears, then rolls to the right.
local box = square{ size = 2.25, fill = "seagreen", stroke = "white" }
play(appear{ box })
play(shift{ box, by = { 3, 0 }, duration = 2 }, rotate{ box, by = PI / 2, duration = 2 })
