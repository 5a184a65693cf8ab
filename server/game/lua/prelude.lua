-- Runs before each script, and replaces what in Lua's library could loop uncounted, reach outside
-- or differ between runs. Being Lua, these loops count against the script's budget.

---@type table<string, function>, integer
local native, random_state = ...

local error, getmetatable, pcall, rawget, select, type =
  error, getmetatable, pcall, rawget, select, type
local floor, sqrt, tointeger = math.floor, math.sqrt, math.tointeger
local plain_setmetatable, plain_tostring, plain_format = setmetatable, tostring, string.format
local plain_concat, plain_unpack, pack = table.concat, table.unpack, table.pack

collectgarbage, dofile, load, loadfile, warn = nil, nil, nil, nil, nil
string.dump, string.pack, string.packsize, string.unpack = nil, nil, nil, nil

-- Basics

next = native.next

---@param t table
function pairs(t)
  local meta = getmetatable(t)
  if type(meta) == "table" and meta.__pairs then return meta.__pairs(t) end
  local keys, i = native.sorted_keys(t), 0
  return function()
    repeat
      i = i + 1
      local value = rawget(t, keys[i])
      if value ~= nil then return keys[i], value end
    until keys[i] == nil
  end
end

-- A finaliser would run outside the budget, and a weak table shows when the collector ran.
---@param t table
---@param meta table?
function setmetatable(t, meta)
  if type(meta) == "table" and (rawget(meta, "__gc") ~= nil or rawget(meta, "__mode") ~= nil) then
    error("a script cannot use __gc or __mode", 2)
  end
  return plain_setmetatable(t, meta)
end

-- Lua's own would call the handler outside the budget.
---@param body function
---@param handler function
function xpcall(body, handler, ...)
  local function finish(ok, ...)
    if ok then return true, ... end
    return false, select(2, pcall(handler, (...)))
  end
  return finish(pcall(body, ...))
end

---@return string
local function show(value)
  local kind, meta = type(value), getmetatable(value)
  if kind ~= "table" and kind ~= "function" then return plain_tostring(value) end
  if meta == "vec" then return plain_format("(%.3f, %.3f, %.3f)", value.x, value.y, value.z) end
  if type(meta) == "table" and rawget(meta, "__tostring") then return plain_tostring(value) end
  return kind .. ": " .. native.serial(value)
end
tostring = show

local find, gsub = string.find, string.gsub

---@param format string
function string.format(format, ...)
  if find(format, "p", 1, true) and find(gsub(format, "%%%%", ""), "%%[-+ #%d.]*p") then
    error("a script cannot show addresses", 2)
  end
  local values = pack(...)
  for i = 1, values.n do
    local kind = type(values[i])
    if kind == "table" or kind == "function" then values[i] = show(values[i]) end
  end
  return plain_format(format, plain_unpack(values, 1, values.n))
end

-- Tables

---@param list table
function table.insert(list, ...)
  local size, count = #list, select("#", ...)
  if count == 1 then
    list[size + 1] = ...
    return
  end
  local place, value = ...
  if count ~= 2 then error("wrong number of arguments to 'insert'", 2) end
  if not tointeger(place) or place < 1 or place > size + 1 then error("position out of bounds", 2) end
  for i = size, place, -1 do list[i + 1] = list[i] end
  list[place] = value
end

---@param list table
---@param place integer?
function table.remove(list, place)
  local size = #list
  place = place or size
  if place ~= size and (place < 1 or place > size + 1) then error("position out of bounds", 2) end
  local value = list[place]
  for i = place, size - 1 do list[i] = list[i + 1] end
  list[place < size and size or place] = nil
  return value
end

---@param from table
---@param first integer
---@param last integer
---@param place integer
---@param to table?
function table.move(from, first, last, place, to)
  to = to or from
  if place > first then
    for i = last - first, 0, -1 do to[place + i] = from[first + i] end
  else
    for i = 0, last - first do to[place + i] = from[first + i] end
  end
  return to
end

---@param list table
---@param separator string?
---@param first integer?
---@param last integer?
function table.concat(list, separator, first, last)
  local parts = {}
  first = first or 1
  for i = first, last or #list do
    if list[i] == nil then error("invalid value (nil) at index " .. i .. " for 'concat'", 2) end
    parts[i - first + 1] = list[i]
  end
  return plain_concat(parts, separator)
end

---@param list table
---@param first integer?
---@param last integer?
function table.unpack(list, first, last)
  first, last = first or 1, last or #list
  if last + 0.0 - first >= 1024 then error("too many results to unpack", 2) end
  return plain_unpack(list, first, last)
end

-- A merge sort, which keeps ties in their order.
---@param list table
---@param before? fun(a: any, b: any): boolean
function table.sort(list, before)
  before = before or function(a, b) return a < b end
  local size, from, to, width = #list, list, {}, 1
  while width < size do
    for start = 1, size, 2 * width do
      local middle, stop = start + width, start + 2 * width
      if middle > size then middle = size + 1 end
      if stop > size then stop = size + 1 end
      local left, right = start, middle
      for i = start, stop - 1 do
        if left < middle and (right == stop or not before(from[right], from[left])) then
          to[i], left = from[left], left + 1
        else
          to[i], right = from[right], right + 1
        end
      end
    end
    from, to, width = to, from, 2 * width
  end
  if from ~= list then for i = 1, size do list[i] = from[i] end end
end

-- Maths that gives the same bits on every machine

local sin, cos, atan2, log, pow = native.sin, native.cos, native.atan2, native.log, native.pow
math.sin, math.cos = sin, cos
function math.tan(x) return sin(x) / cos(x) end
function math.atan(y, x) return atan2(y, x or 1) end
function math.asin(x) return atan2(x, sqrt(1 - x * x)) end
function math.acos(x) return atan2(sqrt(1 - x * x), x) end
function math.exp(x) return pow(2.718281828459045, x) end
function math.log(x, base) return base and log(x) / log(base) or log(x) end
function math.pow(x, y)
  if x >= 0 then return pow(x, y) end
  if y ~= floor(y) then return 0 / 0 end
  return y % 2 == 0 and pow(-x, y) or -pow(-x, y)
end
math.cosh, math.sinh, math.tanh, math.log10 = nil, nil, nil, nil

---@param seed number?
function math.randomseed(seed) random_state = tointeger(floor(seed or 0)) or 0 end

-- SplitMix64.
---@param least integer?
---@param most integer?
function math.random(least, most) ---@diagnostic disable-line: redundant-parameter
  random_state = random_state + 0x9E3779B97F4A7C15
  local bits = (random_state ~ (random_state >> 30)) * 0xBF58476D1CE4E5B9
  bits = (bits ~ (bits >> 27)) * 0x94D049BB133111EB
  bits = bits ~ (bits >> 31)
  if not least then return (bits >> 11) * 0x1p-53 end
  if least == 0 and not most then return bits end
  if not most then least, most = 1, least end
  least, most = tointeger(least), tointeger(most)
  if not least or not most or most < least then error("expected a range of whole numbers", 2) end
  return least + (bits >> 1) % (most - least + 1)
end

-- Vectors

local Vec = {}

---@param x number?
---@param y number?
---@param z number?
local function new(x, y, z) return plain_setmetatable({ x = x or 0, y = y or 0, z = z or 0 }, Vec) end
vec = new

function Vec.__add(a, b) return new(a.x + b.x, a.y + b.y, a.z + b.z) end
function Vec.__sub(a, b) return new(a.x - b.x, a.y - b.y, a.z - b.z) end
function Vec.__unm(a) return new(-a.x, -a.y, -a.z) end
function Vec.__div(a, s) return new(a.x / s, a.y / s, a.z / s) end
function Vec.__mul(a, s)
  if type(a) == "number" then a, s = s, a end
  return new(a.x * s, a.y * s, a.z * s)
end
function Vec.__eq(a, b) return a.x == b.x and a.y == b.y and a.z == b.z end
function Vec.dot(a, b) return a.x * b.x + a.y * b.y + a.z * b.z end
function Vec.cross(a, b)
  return new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
end
function Vec.length(a) return sqrt(a.x * a.x + a.y * a.y + a.z * a.z) end
function Vec.unit(a)
  local length = a:length()
  return length > 0 and a / length or new(0, 0, 1)
end
function Vec.heading(a) return atan2(a.x, a.z) end

-- Hidden, since the server gives this metatable to its own vectors without the checks above.
Vec.__metatable = "vec"
Vec.__index = { dot = Vec.dot, cross = Vec.cross, length = Vec.length, unit = Vec.unit,
                heading = Vec.heading }
return Vec
