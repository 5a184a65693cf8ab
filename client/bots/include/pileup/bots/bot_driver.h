#pragma once

#include <cstdint>
#include <memory>
#include <optional>

#include "pileup/bots/crowd.h"
#include "pileup/physics/autopilot.h"
#include "pileup/sdk/client.h"

namespace pileup::bots {

/// Lets all drivers on a level share one RoadMap.
class RoadMaps {
 public:
  std::shared_ptr<const RoadMap> of(const Client& client);

 private:
  std::weak_ptr<const Level> level_;
  std::weak_ptr<const RoadMap> map_;
};

/// Drives a client's car from what that client receives.
class BotDriver {
 public:
  /// `maps` must outlive it.
  BotDriver(RoadMaps& maps, DrivingStyle style, std::uint32_t seed, Skill skill = Skill::kSteady);

  /// Sets the client's input. `now` is its hub's time. With a crowd, it sees that in place of the
  /// cars that the client is sent.
  void drive(Client& client, double now, const Crowd* crowd = nullptr);
  /// Its car as of the last drive(), if it had one.
  const std::optional<Crowd::Member>& own() const { return own_; }
  /// In m/s, as of the last drive(); empty without a car.
  std::optional<float> speed() const {
    return own_ ? std::optional(length(own_->motion.velocity)) : std::nullopt;
  }

 private:
  void start_autopilot(const Client& client, std::uint32_t spec);

  RoadMaps* maps_;
  DrivingStyle style_;
  Skill skill_;
  std::uint32_t seed_;
  std::shared_ptr<const RoadMap> map_;
  std::optional<Autopilot> autopilot_;
  std::uint32_t spec_ = 0;
  std::uint32_t round_ = 0;
  double last_drive_ = 0;
  std::optional<Crowd::Member> own_;
};

}  // namespace pileup::bots
