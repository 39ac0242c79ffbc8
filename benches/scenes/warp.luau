-- A plane that fills the screen, bent by a function.
play(warp{ plane{}, by = function(p) return p + vec(math.sin(p.y), math.sin(p.x)) end, duration = 4, ease = "linear" })
