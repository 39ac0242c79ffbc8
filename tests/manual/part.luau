scene{ background = "#27324a" }
play(appear{ text{ "Part one", size = 2.5 } })
