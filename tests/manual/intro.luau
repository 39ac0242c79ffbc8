-- intro.luau
audio{ "intro.wav" }
transcript{ "intro.srt" }
local title = text{ "Odd numbers", size = 1, wrap = scene.width - 1 }
play(appear{ title })
wait_for("make a square")
play(morph{ title, to = square{ size = 2 } })
wait(1)
