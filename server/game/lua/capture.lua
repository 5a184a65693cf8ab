-- Capture the flag: fetch the other team's flag to your own base. A hit from an opponent sends it
-- home. A level marks the bases with triggers named "base-1" and "base-2".

local CAPTURES_TO_WIN, ROUND_S = 3, 300
local BASE_RADIUS = 7

---@type Vec[] By team, as are the carriers of their flags.
local bases = {}
---@type (Player?)[]
local carriers = {}

---@param team Team
---@return Team
local function other(team) return 3 - team end

-- Puts a team's flag on a player's car or, with no player, at its base.
---@param match Match
---@param team Team
---@param player Player?
local function put_flag(match, team, player)
  local old = match:has_player(carriers[team]) and match:car(carriers[team])
  if old then match:drop(old, "flag") end
  carriers[team] = player
  local info, car = match:teams()[team], player and match:car(player)
  if car then
    match:carry(car, { name = "flag", size = vec(0.1, 1, 1.4), offset = vec(0, 1.7, -1),
                       colour = info.colour })
  end
  match:set_marker { name = "flag-" .. team, position = bases[team], body = car,
                     colour = info.colour, label = info.name .. " flag" }
end

-- Two in three attack, and the third hunts whoever has the team's flag.
---@param match Match
local function steer(match)
  local counts = { 0, 0 }
  for _, player in ipairs(match:players()) do
    local info = match:player(player)
    local team = info.team
    if team and info.autopilot then
      counts[team] = counts[team] + 1
      local thief = carriers[team] and match:car(carriers[team])
      if carriers[other(team)] == player then
        match:chase(player, bases[team])
      elseif thief and (counts[team] % 3 == 0 or carriers[other(team)]) then
        match:chase(player, match:position(thief))
      else
        match:chase(player, bases[other(team)])
      end
    end
  end
end

---@param match Match
function start(match)
  match:add_team("Red", "#dc322f")
  match:add_team("Blue", "#2678dc")
  match:set_policy { fill_seats = true }
  local near = (match:spawns()[1] or { position = vec() }).position
  for team, info in ipairs(match:teams()) do
    local marked = match:find_trigger("base-" .. team)
    bases[team] = marked and marked.position or near + vec(0, 0, team == 1 and -40 or 40)
    match:set_marker { name = "base-" .. team, position = bases[team], radius = BASE_RADIUS,
                       colour = info.colour }
    put_flag(match, team)
  end
  match:set_phase("countdown", math.max(match:rules().countdown_s, 0.1))
  match:every(0.2, steer)
end

---@param match Match
---@param player Player
function join(match, player)
  local team = assert(match:smallest_team())
  local forward = (bases[other(team)] - bases[team]):unit()
  local side = forward:cross(vec(0, 1, 0)) * (player // 2 % 5 * 6 - 12)
  match:set_team(player, team)
  match:spawn(player, { position = bases[team] + forward * 12 + side, heading = forward:heading() })
end

---@param match Match
---@param player Player
function leave(match, player)
  for team = 1, 2 do
    if carriers[team] == player then put_flag(match, team) end
  end
end

---@param match Match
---@param phase Phase
function phase_began(match, phase)
  if phase == "running" and match:rules().round_s == 0 then match:end_phase_in(ROUND_S) end
  if phase ~= "results" then return end
  local red, blue = table.unpack(match:teams())
  local winner = red.score > blue.score and red or blue
  match:say(red.score == blue.score and "It is a draw." or winner.name .. " wins.")
end

---@param match Match
function tick(match)
  if match:round().phase ~= "running" then return end
  for team = 1, 2 do
    local carrier, takers = carriers[team], other(team)
    if not carrier then
      for _, car in ipairs(match:cars_near(bases[team], BASE_RADIUS)) do
        local player = match:owner(car)
        if player and not carriers[team] and match:player(player).team == takers then
          put_flag(match, team, player)
          match:say_to_team(match:player(player).name .. " has your flag.", team)
        end
      end
    elseif not match:car(carrier) then
      put_flag(match, team)
    elseif (match:position(assert(match:car(carrier))) - bases[takers]):length() < BASE_RADIUS then
      put_flag(match, team)
      match:add_score(carrier, 5)
      match:add_team_score(takers, 1)
      match:show { slot = "banner", text = match:player(carrier).name .. " captures", seconds = 3 }
      if match:teams()[takers].score >= CAPTURES_TO_WIN then return match:finish() end
    end
  end
end

---@param match Match
---@param hit Contact
function contact(match, hit)
  local a, b = match:owner(hit.a), match:owner(hit.b)
  if not (a and b) or hit.speed < 3 then return end
  for team = 1, 2 do
    local hitter = carriers[team] == a and b or carriers[team] == b and a
    if hitter and match:player(hitter).team == team then
      put_flag(match, team)
      match:add_score(hitter, 1)
    end
  end
end
