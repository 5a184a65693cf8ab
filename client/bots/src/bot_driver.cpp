#include "pileup/bots/bot_driver.h"

#include <algorithm>

namespace pileup::bots {

std::shared_ptr<const RoadMap> RoadMaps::of(const Client& client) {
  const std::shared_ptr<const Level> level = client.level();
  std::shared_ptr<const RoadMap> map = map_.lock();
  if (!map || level_.lock() != level) {
    map = std::make_shared<const RoadMap>(*level, client.ground());
    level_ = level;
    map_ = map;
  }
  return map;
}

BotDriver::BotDriver(RoadMaps& maps, DrivingStyle style, std::uint32_t seed, Skill skill)
    : maps_(&maps), style_(style), skill_(skill), seed_(seed) {}

void BotDriver::start_autopilot(const Client& client, std::uint32_t spec) {
  autopilot_.reset();
  map_ = maps_->of(client);
  const bool roams = client.round().mode == "sandbox" || client.round().mode == "derby";
  // A derby in which everyone keeps clear would never end.
  const bool derby = style_ == DrivingStyle::kRace && client.round().mode == "derby";
  autopilot_.emplace(roams ? map_->outside_races() : *map_, client.level()->specs.at(spec), seed_,
                     derby ? DrivingStyle::kRam : style_, skill_);
  spec_ = spec;
  round_ = client.round().number;
}

void BotDriver::drive(Client& client, double now, const Crowd* crowd) {
  constexpr double kLongestStepS = 0.25;
  const auto elapsed = static_cast<float>(std::min(now - last_drive_, kLongestStepS));
  last_drive_ = now;

  const Surroundings* seen = client.surroundings(0);
  own_.reset();
  if (seen != nullptr) own_ = {seen->own, now - seen->delay_s, this};
  if (seen == nullptr || seen->held) {
    // An autopilot that is kept from moving would think itself stuck.
    autopilot_.reset();
    client.set_input({});
    return;
  }
  if (!autopilot_ || seen->spec != spec_ || client.round().number != round_) {
    start_autopilot(client, seen->spec);
  }
  if (autopilot_->wants_look()) {
    const Autopilot::View view = autopilot_->view(seen->own);
    const float radius = length(view.centre - seen->own.position) + view.radius;
    thread_local std::vector<CarMotion> in_crowd;
    if (crowd != nullptr) crowd->near(*own_, radius, in_crowd);
    autopilot_->look(own_->motion,
                     crowd != nullptr ? in_crowd : client.surroundings(radius)->others);
  }
  Input input;
  input.controls = autopilot_->drive(seen->own, elapsed, seen->delay_s);
  if (autopilot_->wants_reset()) input.buttons = kButtonReset;
  client.set_input(input);
}

}  // namespace pileup::bots
