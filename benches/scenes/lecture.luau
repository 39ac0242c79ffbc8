-- Ten minutes of explainer: 5,000 animations, 200 formulas and frame loops.
local clock = text{ "", size = 0.3, anchor = "baseline_right", at = {7.6, -4.2} }
add(clock)
always(function(t) clock.text = string.format("%d:%02d", t // 60, t % 60) end)

for chapter = 1, 100 do
  local claim = tex{ `\\sum_\{k=1}^\{{chapter}} k^2 = \\frac\{n(n+1)(2n+{chapter})}\{6}`, at = {0, 2.5} }
  local result = tex{ `\\int_0^\{{chapter}} x^2 \\, dx = \\frac\{{chapter}^3}\{3} + \\sqrt\{n}`, at = {0, 2.5} }
  local bars = {}
  for index = 1, 12 do
    bars[index] = rect{ size = {0.6, index / 4}, anchor = "down", at = {index * 0.8 - 5.2, -3}, fill = "random" }
  end
  play(appear{ claim, duration = 0.5 })
  for _, bar in bars do
    play(appear{ bar, style = "grow", duration = 0.1 }, rotate{ bar, by = 0.1, duration = 0.1, behavior = "back_and_forth" })
    play(tween{ bar, fill = "steelblue", duration = 0.1 }, shift{ bar, by = {0, 0.2}, duration = 0.1 })
  end
  each_frame{ duration = 2, function(t)
    for index, bar in bars do
      bar.scale = {1, 1 + math.sin(t * 3 + index) / 5}
    end
  end }
  play(morph{ claim, to = result, duration = 1.1 })
  remove(result, bars)
end
