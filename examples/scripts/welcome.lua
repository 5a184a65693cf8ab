-- Runs beside any game: greets people, counts their visits, and adds a command.

---@param match Match
function start(match)
  match:add_command("rules", "player", function(_, player)
    match:say("No ramming on the grid. Be kind.", player)
  end)
end

---@param match Match
---@param player Player
function arrive(match, player)
  local key = "visits/" .. match:key(player)
  local visits = (tonumber(match:stored(key)) or 0) + 1
  match:store(key, visits)
  match:say(("Welcome, %s. This is visit %d. See /rules."):format(match:player(player).name, visits), player)
end
