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

-- `points` has three numbers for each call, which are replaced by what it gives. A lone number has a mark after it.
-- Whatever is neither a number nor a point goes in the table that is returned.
local function each(f, points, count, arguments, mark)
  local others = {}
  local takes_one, takes_two = arguments == 1, arguments == 2
  for at = 0, count * 24 - 1, 24 do
    local a, b, c
    if takes_two then
      a, b, c = f(buffer.readf64(points, at), buffer.readf64(points, at + 8))
    elseif takes_one then
      a, b, c = f(buffer.readf64(points, at))
    else
      a, b, c = f(vector.create(buffer.readf64(points, at), buffer.readf64(points, at + 8), 0))
    end
    local kind = type(a)
    if kind == "number" and b == nil then
      buffer.writef64(points, at, a)
      buffer.writef64(points, at + 8, mark)
      continue
    elseif kind == "vector" then
      a, b, c = a.x, a.y, a.z
    elseif kind == "table" and type(a[1]) == "number" and type(a[2]) == "number" then
      a, b, c = a[1], a[2], a[3]
    end
    if type(a) == "number" and type(b) == "number" then
      buffer.writef64(points, at, a)
      buffer.writef64(points, at + 8, b)
      buffer.writef64(points, at + 16, if type(c) == "number" then c else 0)
    else
      others[at / 24 + 1] = if type(a) == "number" then b else a
      buffer.writef64(points, at + 8, -mark)
    end
  end
  return others
end

return { index = index, use_cache = use_cache, each = each }
