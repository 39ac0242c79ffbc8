-- Needs a font with Hebrew and Arabic, such as DejaVu Sans.
local h = tex{ [[\text{אבג}]] }
value{ h:part("א").center.x > h:part("ג").center.x and 1 or 0, name = "first_letter_is_rightmost" }
local ratio = tex{ [[\text{سلسلة}]], size = 1 }.width / text{ "سلسلة", size = 1 }.width
value{ ratio, name = "width_over_joined_width" }
--? at 0 first_letter_is_rightmost.value 1
--? at 0 width_over_joined_width.value 1 ~0.08
