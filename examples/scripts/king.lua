-- King of the hill: a point a second for each car in the zone, which moves now and then.
local inside = {}

local function move_hill(match)
  local spawns = match:spawns()
  match:set_marker { name = "hill", position = spawns[math.random(#spawns)].position,
                     radius = 12, colour = "#ffcc00", label = "The hill" }
  match:show { slot = "banner", text = "The hill has moved", seconds = 2 }
end

local function pay(match)
  for player in pairs(inside) do
    match:add_score(player, 1)
    if match:standing(player).score >= 30 then return match:finish() end
  end
end

function start(match)
  move_hill(match)
  match:every(20, move_hill)
  match:every(1, pay)
end

function zone_crossed(match, name, car, entered)
  local player = match:owner(car)
  if player then inside[player] = entered or nil end
end

function leave(match, player) inside[player] = nil end
