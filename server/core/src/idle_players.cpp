#include "idle_players.h"

namespace pileup::core {

void move_idle_players(ServerContext& context, Clients& clients) {
  game::Game& game = context.game;
  const double limit_s = game.rules().idle_s;
  if (limit_s <= 0) return;
  PlayerId idlest = 0;
  for (const PlayerId id : game.players()) {
    if (game.idle_s(id) < limit_s) continue;
    if (game.car(id)) {
      // That counts as doing something, so a watcher has the same time again.
      game.apply(game::ChooseCommand{.player = id, .spectator = true});
      clients.tell(id, "You were idle, so you are watching now. Say /play to drive again.");
    } else if (game.player(id)->role == Role::kPlayer && game.idle_s(id) > game.idle_s(idlest)) {
      idlest = id;
    }
  }
  if (idlest != 0 && clients.player_count() >= context.options.settings.max_players)
    clients.dismiss(idlest, transport::Reason::kKicked, "You were idle, and the server is full");
}

}  // namespace pileup::core
