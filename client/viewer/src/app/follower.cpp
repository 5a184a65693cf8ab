#include "app/follower.h"

#include <algorithm>
#include <utility>

namespace pileup::viewer {

namespace {

/// How long the camera stays on a wreck before it moves on to a survivor.
constexpr double kLingerS = 3;

}  // namespace

bool Follower::wreck_is_stale(const Scene& scene) {
  const Standing* row = scene.standing(chosen_.player);
  if (row == nullptr || !row->out || scene.round.phase != Phase::kRunning) {
    watched_running_ = true;
    running_tick_ = scene.tick;
    return false;
  }
  return scene.tick > running_tick_ + kLingerS * scene.tick_rate &&
         std::exchange(watched_running_, false);
}

const SceneCar* Follower::follow(const Scene& scene, int step) {
  const SceneCar* own = scene.find(scene.own_car);
  const Standing* row = scene.standing(scene.own_player);
  const bool driving = own != nullptr && (row == nullptr || (!row->out && !row->finished));
  if (driving) chosen_ = {scene.own_player};
  if (wreck_is_stale(scene)) {
    const auto survivor = std::ranges::find_if(
        scene.standings, [](const Standing& it) { return !it.out && !it.dnf; });
    if (survivor != scene.standings.end()) chosen_ = {survivor->player};
  }
  if (driving) return own;
  if (step != 0) watched_running_ = false;  // A wreck that is asked for stays.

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
