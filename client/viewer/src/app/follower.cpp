#include "app/follower.h"

#include <algorithm>

namespace pileup::viewer {

const SceneCar* Follower::follow(const Scene& scene, int step) {
  if (const SceneCar* own = scene.find(scene.own_car)) {
    chosen_ = {scene.own_player};
    return own;
  }
  std::vector<FollowedCar> targets;
  for (const PlayerInfo& info : scene.players) {
    if (info.watching) continue;
    targets.push_back({info.id});
    if (wanted_name_.empty() || info.name != wanted_name_) continue;
    chosen_ = {info.id};
    wanted_name_.clear();
  }
  for (const SceneCar& car : scene.cars) {
    if (car.owner == 0) targets.push_back({0, car.id});
  }
  if (targets.empty()) return nullptr;

  auto found = std::find(targets.begin(), targets.end(), chosen_);
  if (found == targets.end() && !scene.standings.empty()) {
    found = std::find(targets.begin(), targets.end(), FollowedCar{scene.standings[0].player});
  }
  const std::ptrdiff_t count = std::ssize(targets);
  chosen_ = targets[((found - targets.begin() + step) % count + count) % count];
  return chosen_.player != 0 ? scene.car_of(chosen_.player) : scene.find(chosen_.scripted_car);
}

}  // namespace pileup::viewer
