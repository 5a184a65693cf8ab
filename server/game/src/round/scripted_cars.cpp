#include "round/scripted_cars.h"

namespace pileup::game {

ScriptedCars::ScriptedCars(const Level& level, World& world) : world_(world) {
  for (const CarId car : world.cars().all()) actors_.push_back({car, level.cars[car.index].script});
}

void ScriptedCars::before_step(Shooting& shooting) {
  // The margin keeps a time such as 0.1 s from rounding to the tick after its own.
  const double now_s = (static_cast<double>(world_.tick()) + 1e-6) / world_.tick_rate();
  for (Actor& actor : actors_) {
    while (!actor.steps.empty() && actor.steps.front().at <= now_s) {
      const ScriptStep& step = actor.steps.front();
      actor.steps = actor.steps.subspan(1);
      Controls& controls = actor.controls;
      controls.throttle = step.throttle.value_or(controls.throttle);
      controls.steer = step.steer.value_or(controls.steer);
      controls.brake = step.brake.value_or(controls.brake);
      controls.handbrake = step.handbrake.value_or(controls.handbrake);
      actor.pull = step.pull.value_or(actor.pull);
      world_.cars().set_controls(actor.car, controls);
      if (step.fire) shooting.fire(actor.car, 0, *step.fire);
      shooting.set_pull(actor.car, actor.pull);
    }
  }
}

}  // namespace pileup::game
