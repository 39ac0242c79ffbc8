-- Dijkstra's algorithm on a `network`, beside its `cells` of distances and its numbered `code`.
local GOLD, GREEN = "#ffd166", "#3f8f63"
local NAMES = { "A", "B", "C", "D", "E" }
local EDGES: { { any } } = { {"A", "B", 4}, {"A", "C", 1}, {"C", "B", 2}, {"B", "D", 1}, {"C", "E", 7}, {"D", "E", 3} }

local graph = network{ nodes = NAMES, edges = EDGES, size = {6, 5}, at = {-4.2, 0} }
local chart = cells{ { NAMES, { 0, "∞", "∞", "∞", "∞" } }, header = true, gap = {0.8, 0.4}, at = {3.9, -2.3} }
local listing = code{ [[
while queue:
    u = nearest(queue)
    for v, w in edges(u):
        if d[u] + w < d[v]:
            d[v] = d[u] + w]], language = "python", numbers = true, size = 0.38, at = {3.9, 1.4} }
local cursor = rect{ size = {listing.width + 0.4, 0.5}, radius = 0.08, fill = "#ffffff20", at = listing.at, z = -1 }
play(appear{ graph }, appear{ chart, style = "fade" }, appear{ listing, style = "fade" })

local function at_line(number)
  return tween{ cursor, y = listing:lines(number).y, duration = 0.25 }
end

local distance: { [string]: number } = { A = 0 }
local through, done = {}, {}
for _ in NAMES do
  local u: any
  for _, name in NAMES do
    if distance[name] and not done[name] and (not u or distance[name] < distance[u]) then u = name end
  end
  done[u] = true
  play(at_line(2), tween{ graph:node(u), fill = GREEN, duration = 0.5 })
  if through[u] then play(tween{ graph:edge(through[u], u), stroke = GOLD, stroke_width = 8, duration = 0.3 }) end

  for _, edge in EDGES do
    local v = if edge[1] == u then edge[2] elseif edge[2] == u then edge[1] else nil
    if not v or done[v] then continue end
    play(at_line(4), highlight{ graph:edge(u, v), duration = 0.6 })
    if distance[u] + edge[3] < (distance[v] or math.huge) then
      distance[v], through[v] = distance[u] + edge[3], u
      local column = table.find(NAMES, v) :: number
      chart:cell(2, column).text = distance[v]
      play(at_line(5), highlight{ chart:column(column), duration = 0.6 })
    end
  end
end
wait(1)
