-- An accented letter is in the face of its word.
for name, pair in { acute = {"é", "e"}, umlaut = {"ö", "o"} } do
  value{ text{ pair[1], font = "serif" }.width / text{ pair[2], font = "serif" }.width, name = name }
end
value{ tex{ [[\text{ạ}]] }.width / tex{ [[\text{a}]] }.width, name = "vietnamese" }
--? at 0 acute.value 1 ~0.02
--? at 0 umlaut.value 1 ~0.02
--? at 0 vietnamese.value 1 ~0.02
