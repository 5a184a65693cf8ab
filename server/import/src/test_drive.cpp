#include "test_drive.h"

#include <algorithm>

#include "pileup/physics/autopilot.h"
#include "pileup/physics/world.h"

namespace pileup::import {
namespace {

constexpr int kTicksPerDecision = 2;

struct TestCar {
  CarId id;
  Autopilot pilot;
  Spawn start;
  Position grounded;
};

class TestTrack {
 public:
  TestTrack(const Level& scenery, const std::shared_ptr<const Ground>& ground,
            std::span<const Spawn> starts)
      : map_(scenery, ground), world_(scenery, {}, ground), floor_(ground->bounds().min.y - 5) {
    for (const Spawn& start : starts) {
      const auto seed = static_cast<std::uint32_t>(cars_.size() + 1);
      cars_.push_back({world_.cars().add({.spawn = start}), Autopilot(map_, scenery.specs[0], seed),
                       start, start.position});
    }
  }

  TestDrive run(double seconds, bool closed) {
    const float length = map_.route_length();
    const float elapsed_s =
        static_cast<float>(kTicksPerDecision) / static_cast<float>(world_.tick_rate());
    float along = map_.distance_along(cars_[0].start.position);
    const double goal = closed ? length : length - along - 10;
    for (int step = 0; result_.seconds < seconds && !cars_.empty() && !result_.finished; ++step) {
      steer(elapsed_s);
      for (int tick = 0; tick < kTicksPerDecision; ++tick) world_.step();
      result_.seconds += elapsed_s;
      result_.last_place = cars_[0].grounded;
      if (length > 0 && step % 10 == 0) {
        // A leap along the route is the road crossing itself, or a short cut.
        const float now = map_.distance_along(cars_[0].grounded);
        const float gain = closed ? std::remainder(now - along, length) : now - along;
        if (std::abs(gain) < 100) result_.farthest += gain, along = now;
        result_.finished = result_.farthest >= goal;
      }
      std::erase_if(cars_, [&](TestCar& car) { return retires(car); });
    }
    result_.mean_speed = speeds_ / std::max(samples_, 1.0);
    return result_;
  }

 private:
  void steer(float elapsed_s) {
    motions_.clear();
    for (const TestCar& car : cars_) motions_.push_back(world_.cars().motion(car.id));
    for (TestCar& car : cars_) {
      const CarMotion self = world_.cars().motion(car.id);
      if (car.pilot.wants_look()) {
        const Autopilot::View view = car.pilot.view(self);
        std::vector<CarMotion> others = motions_;
        std::erase_if(others, [&](const CarMotion& other) {
          return other.position == self.position ||
                 distance(other.position, view.centre) > view.radius;
        });
        world_.props().near(view.centre, view.radius, near_);
        std::vector<SeenProp> props;
        for (const PropId id : near_)
          props.push_back(seen_prop(world_.props().def(id), world_.props().state(id)));
        car.pilot.look(self, others, props);
      }
      world_.cars().set_controls(car.id, car.pilot.drive(self, elapsed_s));
      if (world_.cars().grounded_wheels(car.id) != 0) car.grounded = self.position;
      speeds_ += length(self.velocity);
      ++samples_;
    }
  }

  bool retires(const TestCar& car) {
    const CarMotion motion = world_.cars().motion(car.id);
    const bool fell = motion.position.y < floor_;
    if (!fell && !car.pilot.wants_reset()) return false;
    const MishapCause cause = fell                 ? MishapCause::kFell
                              : motion.up.y < 0.3F ? MishapCause::kOverturned
                                                   : MishapCause::kStuck;
    result_.mishaps.push_back({cause, car.grounded, car.start, result_.seconds});
    world_.cars().remove(car.id);
    return true;
  }

  RoadMap map_;
  World world_;
  double floor_;
  std::vector<TestCar> cars_;
  std::vector<CarMotion> motions_;
  std::vector<PropId> near_;
  double speeds_ = 0, samples_ = 0;
  TestDrive result_;
};

}  // namespace

TestDrive test_drive(const Level& level, const std::shared_ptr<const Ground>& ground,
                     const Route& route, std::span<const Spawn> starts, double seconds) {
  if (starts.empty()) return {};
  Level scenery{.mesh = {.materials = level.mesh.materials},
                .route = route,
                .spawns = {starts.begin(), starts.end()},
                .specs = {level.specs[0]}};
  for (const LevelProp& prop : level.props) {
    if (prop.def.motion == Motion::kFixed) scenery.props.push_back(prop);
  }
  return TestTrack(scenery, ground, starts).run(seconds, route.closed);
}

}  // namespace pileup::import
