-- One car is it, and passes that on by hitting another. Everyone else scores a point a second.

local ROUND_S = 120
local NO_TAG_BACK_S = 3

---@type Player?
local it
local tagged_at_s = 0

---@param match Match
---@param player Player
local function make_it(match, player)
  local old = it and match:has_player(it) and match:car(it)
  if old then
    match:drop(old, "it")
    match:end_boost(old, "it")
  end
  it, tagged_at_s = player, match:seconds()
  local car = assert(match:car(player))
  match:carry(car, { name = "it", size = vec(1, 1, 1), offset = vec(0, 1.6, 0), round = true,
                     colour = "#ff3020" })
  match:boost(car, { name = "it", acceleration = vec(0, 0, 6), buttons = BOOST_BUTTON })
  match:set_marker { name = "it", body = car, colour = "#ff3020", label = "It" }
  match:show { slot = "banner", text = match:player(player).name .. " is it", seconds = 2 }
end

---@param match Match
---@return Player[]
local function drivers(match)
  local found = {}
  for _, player in ipairs(match:players()) do
    if match:car(player) then found[#found + 1] = player end
  end
  return found
end

-- It goes for the nearest car. The rest roam, which keeps them clear of other cars.
---@param match Match
local function steer(match)
  local field = drivers(match)
  if match:round().phase ~= "running" or #field < 2 then return end
  local chaser = it and match:has_player(it) and match:car(it)
  if not (it and chaser) then return make_it(match, field[math.random(#field)]) end
  local from, prey, least = match:position(chaser), nil, math.huge
  for _, player in ipairs(field) do
    if player ~= it then
      local motion = match:motion(assert(match:car(player)))
      local range = (motion.position - from):length()
      if range < least then prey, least = motion.position + motion.velocity * 0.5, range end
      match:chase(player, nil)
    end
  end
  match:chase(it, prey)
end

---@param match Match
function start(match)
  match:set_policy { fill_seats = true }
  match:set_phase("countdown", math.max(match:rules().countdown_s, 0.1))
  match:every(0.2, steer)
  match:every(1, function()
    if not it then return end
    for _, player in ipairs(drivers(match)) do
      if player ~= it then match:add_score(player, 1) end
    end
  end)
end

---@param match Match
---@param phase Phase
function phase_began(match, phase)
  if phase == "running" and match:rules().round_s == 0 then match:end_phase_in(ROUND_S) end
  local best = match:standings()[1]
  if phase == "results" and best and match:has_player(best.player) then
 match:say(match:player(best.player).name .. " wins.")
  end
end

---@param match Match
---@param hit Contact
function contact(match, hit)
  local a, b = match:owner(hit.a), match:owner(hit.b)
  if not (a and b) or (a ~= it and b ~= it) or match:round().phase ~= "running" then return end
  if match:seconds() - tagged_at_s >= NO_TAG_BACK_S then make_it(match, a == it and b or a) end
end
