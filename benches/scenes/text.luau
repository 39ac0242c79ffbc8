-- Five hundred glyphs, drawn one after another.
local line = "Sphinx of black quartz, judge my vow; 0123456789.\n"
play(appear{ text{ line:rep(12), size = 0.45 }, duration = 2 })
