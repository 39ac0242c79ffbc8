-- Words with inline maths, on two lines.
local s = tex{ [[Let $n$ be \\ odd]], name = "s" }
add(s)
value{ s[9].top < s[1].bottom and 1 or 0, name = "second_line" }
--? at 0 s.parts.# 9
--? at 0 second_line.value 1
