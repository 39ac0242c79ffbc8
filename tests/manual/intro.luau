-- intro.luau
audio{ "intro.wav" }
transcript{ "intro.srt" }
local title = text{ "Odd numbers", width = math.min(scene.width - 1, 7) }
play(appear{ title })
wait_for("make a square")
play(morph{ title, to = square{ size = 2 } })
wait(1)
