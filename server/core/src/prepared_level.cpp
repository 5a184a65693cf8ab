#include "prepared_level.h"

#include "pileup/server/server.h"

namespace pileup {

std::shared_ptr<const PreparedLevel> prepare_level(Level level,
                                                   std::shared_ptr<const Ground> ground) {
  validate(level);
  auto packed = std::make_shared<const std::string>(wire::pack_level(level));
  const wire::LevelHash hash = wire::hash_level(*packed);
  Venue venue(std::make_shared<const Level>(std::move(level)), std::move(ground));
  return std::make_shared<const PreparedLevel>(
      PreparedLevel{std::move(venue), std::move(packed), hash});
}

}  // namespace pileup
