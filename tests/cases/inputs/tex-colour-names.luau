-- A formula takes the names that `fill` takes, and warns of one that means nothing.
add(tex{ [[\textcolor{gold}{x}]], name = "a" }, tex{ [[\color{tomato} x]], name = "b" })
--? at 0 a.parts.0.fill "#ffd700ff"
--? at 0 b.parts.0.fill "#ff6347ff"
add(tex{ [[\textcolor{nosuch}{x}]] }) --? warning nosuch
