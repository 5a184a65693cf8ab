#include "audio/engine_voice.h"

#include <algorithm>
#include <cmath>

#include "pileup/physics/detail/crush_map.h"

namespace pileup::viewer {
namespace {

struct EngineType {
  int cylinders, gears;
  float idle_rpm, top_rpm;
  float burble;  ///< How unevenly the cylinders fire.
};

EngineType engine_type(const CarSpec& spec) {
  if (spec.mass > 3000) return {6, 7, 550, 2400, 0.45F};
  if (spec.power > 300 * spec.mass) return {10, 7, 1400, 8200, 0.1F};
  if (spec.power > 160 * spec.mass) return {8, 4, 700, 5400, 0.6F};
  if (spec.power < 100'000) return {3, 5, 950, 6800, 0.35F};
  if (spec.power < 100 * spec.mass) return {5, 5, 750, 3900, 0.4F};
  return {4, 6, 900, 7000, 0.25F};
}

}  // namespace

EngineSound engine_sound(const CarSpec& spec, const SceneCar& car) {
  constexpr float kFirstGearShare = 0.22F;  // Of the top speed.
  const EngineType type = engine_type(spec);
  const float top_speed =
      std::clamp(std::cbrt(spec.power / std::max(spec.drag, 0.01F)), 5.0F, 80.0F);
  const float step = std::pow(kFirstGearShare, -1.0F / static_cast<float>(type.gears - 1));
  const float speed = length(car.velocity), throttle = std::abs(car.controls.throttle);
  float gear_top = top_speed * kFirstGearShare;
  for (int gear = 1; gear < type.gears && speed > gear_top; ++gear) gear_top *= step;
  // The clutch slips as it pulls away.
  const float revs = std::min(std::max(speed / gear_top, 0.3F * throttle), 1.05F);
  const float rpm = std::max(type.idle_rpm, revs * type.top_rpm);
  return {.pitch_hz = rpm / 120 * static_cast<float>(type.cylinders),
          .load = throttle,
          .cylinders = type.cylinders,
          .burble = type.burble,
          .misfire = can_break(spec) ? 0.3F * engine_harm(car.crush) : 0};
}

}  // namespace pileup::viewer
