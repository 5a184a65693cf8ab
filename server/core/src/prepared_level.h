#pragma once

#include <memory>
#include <string>

#include "pileup/game/game.h"
#include "pileup/wire/level_codec.h"

namespace pileup {

struct PreparedLevel {
  game::Venue venue;
  std::shared_ptr<const std::string> packed;  ///< The one copy that every download reads.
  wire::LevelHash hash;
};

}  // namespace pileup
