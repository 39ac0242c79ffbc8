-- Calls a scene's function at many points, and reads objects for it from a cache. Both would be slow from Rust.
local read = ...
local cache

local function index(object, key)
  local known = cache[object]
  if not known then
    known = {}
    cache[object] = known
  end
  local value = known[key]
  if value == nil then
    value = read(object, key)
    known[key] = value
  end
  return value
end

local function use_cache(new)
  local old = cache
  cache = new
  return old
end

-- `points` has two numbers for each call, which are replaced by what it gives. A lone number has a mark after it.
-- Whatever is neither a number nor a point goes in the table that is returned.
local function each(f, points, count, arguments, mark)
  local others = {}
  for at = 0, count * 16 - 1, 16 do
    local x, a, b = buffer.readf64(points, at), nil, nil
    if arguments == 1 then
      a, b = f(x)
    elseif arguments == 2 then
      a, b = f(x, buffer.readf64(points, at + 8))
    else
      a, b = f(vector.create(x, buffer.readf64(points, at + 8), 0))
    end
    if type(a) == "vector" then
      a, b = a.x, a.y
    elseif type(a) == "table" and type(a[1]) == "number" and type(a[2]) == "number" then
      a, b = a[1], a[2]
    end
    if type(a) == "number" and (b == nil or type(b) == "number") then
      buffer.writef64(points, at, a)
      buffer.writef64(points, at + 8, b or mark)
    else
      others[at / 16 + 1] = if type(a) == "number" then b else a
      buffer.writef64(points, at + 8, -mark)
    end
  end
  return others
end

return { index = index, use_cache = use_cache, each = each }
