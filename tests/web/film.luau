-- Parts, with a transition and as an inset.
local inset = embed{ "strokes.luau", height = 3, at = {5, -3}, rotation = 0.1, z = 1 }
start(run{ inset })
film{ "groups.luau", "paints.luau", transition = "slide", overlap = 1 }
