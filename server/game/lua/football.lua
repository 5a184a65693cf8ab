-- Two teams push a ball into each other's goal. The first to three wins, or the leader at full
-- time. A level marks the goals with triggers named "goal-1" and "goal-2".

local GOALS_TO_WIN, FULL_TIME_S = 3, 300
local BALL_RADIUS = 1.2

---@type Vec[] Each team defends the goal of its number.
local goals = {}
---@type Vec
local centre
---@type Prop
local ball
---@type Player?
local last_touch
local ends_at_s, moved_at_s, moved_from = 0, 0, vec()

---@param match Match
---@param player Player
local function line_up(match, player)
  local team = match:player(player).team
  local forward = (centre - goals[team]):unit()
  local side = forward:cross(vec(0, 1, 0)) * (player // 2 % 5 * 6 - 12)
  match:spawn(player, { position = (centre + goals[team]) / 2 + side, heading = forward:heading() })
  local car = match:car(player)
  if car then
    match:boost(car, { name = "boost", acceleration = vec(0, 0, 8), buttons = BOOST_BUTTON })
  end
end

---@param match Match
local function drop_ball(match)
  -- A little off the middle, or two cars would meet it dead level.
  match:place_prop(ball, { position = centre + vec(math.random() * 4 - 2, 3, math.random() * 4 - 2) })
  last_touch, moved_at_s = nil, match:seconds()
end

---@param match Match
local function kick_off(match)
  drop_ball(match)
  for _, player in ipairs(match:players()) do
    if match:competes(player) then line_up(match, player) end
  end
  match:set_phase("countdown", 3)
end

---@param match Match
function start(match)
  match:add_team("Red", "#dc322f")
  match:add_team("Blue", "#2678dc")
  match:set_policy { fill_seats = true, ghost_joiners = false }
  local near = (match:spawns()[1] or { position = vec() }).position
  for team, info in ipairs(match:teams()) do
    local marked = match:find_trigger("goal-" .. team)
    goals[team] = marked and marked.position or near + vec(0, 0, team == 1 and -40 or 40)
    match:set_marker { name = "goal-" .. team, position = goals[team], radius = 9,
                       colour = info.colour, label = info.name .. "'s goal" }
  end
  centre = (goals[1] + goals[2]) / 2
  ball = match:add_prop({ shapes = { { type = "sphere", radius = BALL_RADIUS } },
                          mass = 25, restitution = 0.5, damping = 0.3 }, "#f5f5f5")
  match:set_marker { name = "ball", body = ball, colour = "#f5f5f5" }
  ends_at_s = match:rules().round_s > 0 and match:rules().round_s or FULL_TIME_S
  kick_off(match)
  match:every(0.1, play)
end

---@param match Match
---@param player Player
function join(match, player)
  match:set_team(player, match:smallest_team())
  line_up(match, player)
end

---@param match Match
---@param phase Phase
function phase_began(match, phase)
  if phase == "running" then match:end_phase_in(math.max(ends_at_s - match:seconds(), 1)) end
  if phase ~= "results" then return end
  local red, blue = table.unpack(match:teams())
  local winner = red.score > blue.score and red or blue
  match:say(red.score == blue.score and "It is a draw." or winner.name .. " wins.")
end

---@param match Match
---@param hit Contact
function contact(match, hit)
  if hit.a == ball or hit.b == ball then
    last_touch = match:owner(hit.a) or match:owner(hit.b) or last_touch
  end
end

---@param match Match
---@param team Team
local function score(match, team)
  match:add_team_score(team, 1)
  if last_touch and match:has_player(last_touch) then
    match:add_score(last_touch, match:player(last_touch).team == team and 1 or -1)
  end
  local scorers = match:teams()[team]
  match:show { slot = "banner", text = "Goal for " .. scorers.name, seconds = 3 }
  if scorers.score >= GOALS_TO_WIN then match:finish() else kick_off(match) end
end

-- Ten times a second.
---@param match Match
function play(match)
  if match:round().phase ~= "running" then return end
  local at = match:position(ball)
  for team, goal in ipairs(goals) do
    if (at - goal):length() < 9 then return score(match, 3 - team) end
  end
  -- A ball that is lost, or stuck against a wall, comes back to the middle.
  if (at - moved_from):length() > 6 then moved_from, moved_at_s = at, match:seconds() end
  if match:off_the_world(at) or match:seconds() - moved_at_s > 10 then return drop_ball(match) end

  -- Autopilots get behind the ball, and then drive through it.
  for _, player in ipairs(match:players()) do
    local info, car = match:player(player), match:car(player)
    if info.autopilot and car then
      local shot = (goals[3 - info.team] - at):unit()
      local lined_up = (at - match:position(car)):unit():dot(shot) > 0.4
      match:chase(player, at - shot * (lined_up and 1 or 10))
    end
  end
end
