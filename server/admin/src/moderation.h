// The API's orders against players: kick, ban and unban.
#pragma once

#include "json.h"
#include "pileup/admin/service.h"

namespace pileup::admin {

Json post_kick(Backend& backend, const Json& arguments);
/// With `ask_first`, throws NeedsConfirmation if the ban would shorten one or hit several players.
Json post_ban(Backend& backend, const Json& arguments);
Json post_unban(Backend& backend, const Json& arguments);

}  // namespace pileup::admin
