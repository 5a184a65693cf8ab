#include "input/feedback.h"

#include <algorithm>
#include <cmath>

#include "draw/pick.h"

namespace pileup::viewer {
namespace {

/// In m/s: the hit that gives the whole jolt, and the speed at which the steering is heaviest.
constexpr float kHardestHit = 12, kHeavySteeringSpeed = 25;
constexpr float kJoltHalfLifeS = 0.08F;
/// The slide, in radians, that pulls the rim to full opposite lock.
constexpr float kFullLockSlide = 0.5F;

}  // namespace

Feedback FeedbackModel::feel(const Scene& scene, float skid, float seconds) {
  jolt_ *= std::exp2(-seconds / kJoltHalfLifeS);
  const SceneCar* car = scene.find(scene.own_car);
  if (car == nullptr) return {};
  for (const Contact& hit : scene.impacts) {
    if (hit.a.car != car->id && hit.b.car != car->id) continue;
    const SceneProp* prop = scene.find(hit.a.prop ? hit.a.prop : hit.b.prop);
    const bool gives_way = prop != nullptr && prop->look->def.motion == Motion::kMoving;
    const float share =
        gives_way ? std::min(1.0F, 4 * prop->look->def.mass / scene.specs[car->spec].mass) : 1;
    jolt_ = std::max(jolt_, std::min(1.0F, share * hit.speed / kHardestHit));
  }

  // Front wheels trail, so they turn toward where the car is going, and go light as they slide.
  const Vec3 travel = rotate(inverse(car->pose.rotation), car->velocity);
  const bool grounded = pick(scene, car->pose.position, rotate(car->pose.rotation, {0, -1, 0}),
                             scene.specs[car->spec].size.y, Obstacles::kAll)
                            .has_value();
  const float weight = std::clamp(travel.z / kHeavySteeringSpeed, 0.1F, 1.0F) * (1 - skid / 2);
  const float slide = travel.z > 3 ? -heading_of(travel) : 0;
  return {.centre = std::clamp(slide / kFullLockSlide, -1.0F, 1.0F),
          .stiffness = grounded ? weight : 0,
          .jolt = jolt_,
          .buzz = skid / 3};
}

}  // namespace pileup::viewer
