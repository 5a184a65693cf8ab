// What each Skill means at the wheel.
#pragma once

#include "autopilot/handling.h"
#include "pileup/physics/autopilot.h"

namespace pileup::autopilot {

struct Temperament {
  /// Drivers of one skill differ a little, by `random`.
  Temperament(Skill skill, SplitMix& random);

  float pace = 0;             ///< The share of the car's grip that it uses on the racing line.
  float lane_pace = 0;        ///< And anywhere else, where it knows the way less well.
  float throttle = 1;         ///< The most that it uses.
  float mistake_every_s = 0;  ///< On average; 0 is never.
  bool defends = false;
};

/// Now and then brakes too late for a bend, or lifts off for no reason.
class Mistakes {
 public:
  Mistakes(float every_s, SplitMix random);

  /// The speed to aim for, in place of the right one.
  float misjudge(float right_speed, float speed, float elapsed_s);

 private:
  void draw_next();

  SplitMix random_;
  float every_s_;
  float due_in_s_ = 0;
  float left_s_ = 0;  ///< Of the mistake, once it has begun.
  float excess_ = 0;  ///< The factor on the speed for a late braking; 0 for a lift.
};

}  // namespace pileup::autopilot
