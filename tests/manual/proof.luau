play(appear{ tex{ "1 + 3 + 5 = 9" } })
mark("sum")
wait(1)
