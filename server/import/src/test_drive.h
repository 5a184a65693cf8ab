// Sends autopilots out on a level, to see what goes wrong that looking at it does not show.
#pragma once

#include <memory>
#include <span>

#include "pileup/physics/ground.h"
#include "pileup/physics/level.h"

namespace pileup::import {

enum class MishapCause { kFell, kOverturned, kStuck };

/// What ended one car's drive.
struct Mishap {
  MishapCause cause = MishapCause::kStuck;
  Position where;  ///< Where it last had a wheel on the ground.
  Spawn start;
  double after_s = 0;
};

struct TestDrive {
  std::vector<Mishap> mishaps;
  double mean_speed = 0;  ///< In m/s, while the cars were running.
  double seconds = 0;
  double farthest = 0;    ///< Metres along the route that the first car got.
  Position last_place;    ///< Of the first car.
  bool finished = false;  ///< Whether it got all the way round, or to the end.
};

/// Drives a default car from each start, along `route` or roaming if that is empty, for up to
/// `seconds`. Of the level's props only the fixed ones are there, which keeps it quick.
TestDrive test_drive(const Level& level, const std::shared_ptr<const Ground>& ground,
                     const Route& route, std::span<const Spawn> starts, double seconds);

}  // namespace pileup::import
