#include "audio/audio_listener.h"

#include <algorithm>
#include <cmath>

#include "audio/engine_voice.h"
#include "pileup/physics/detail/crush_map.h"

namespace pileup::viewer {
namespace {

/// A sound is at full strength within this many metres, and not heard beyond the second.
constexpr float kFullSoundRange = 9, kEarshot = 140;
/// In m/s.
constexpr float kGlassSpeed = 11, kHardestCrash = 40;
constexpr std::size_t kMostHitsAtOnce = 4;

SoundEffect heard_from(const CameraView& view, Position place, float gain,
                       SoundEffect::Timbre kind = {}) {
  const Vec3 offset = place - view.eye;
  return {kind, gain * kFullSoundRange / std::max(length(offset), kFullSoundRange),
          dot(normalised(offset), view.right())};
}

/// The speed of a hit as a car feels it, which is little of one with a light prop.
float felt_speed(const Scene& scene, const Contact& impact) {
  const SceneCar* car = scene.find(impact.a.car ? impact.a.car : impact.b.car);
  const SceneProp* prop = scene.find(impact.a.prop ? impact.a.prop : impact.b.prop);
  if (!impact.a.car && !impact.b.car) return 0;
  if (car == nullptr || prop == nullptr || prop->look->def.motion != Motion::kMoving)
    return impact.speed;
  return impact.speed * std::min(prop->look->def.mass / scene.specs[car->spec].mass, 1.0F);
}

}  // namespace

Soundscape AudioListener::hear(const Scene& scene, const CameraView& view, CarId subject,
                               float skid, float pace) {
  Soundscape sounds;
  if (pace <= 0) return sounds;
  hear_engines(scene, view, pace, sounds);
  hear_shots(scene, view, sounds);
  for (const Contact& impact : scene.impacts) {
    if (impact.speed < 1.5F || distance(impact.position, view.eye) > kEarshot) continue;
    using enum SoundEffect::Timbre;
    const float felt = felt_speed(scene, impact), force = std::min(felt / kHardestCrash, 1.0F);
    if (felt < 1.5F) {
      sounds.hits.push_back(
          heard_from(view, impact.position, std::min(impact.speed / 12, 1.0F) * 0.7F, kKnock));
      continue;
    }
    sounds.hits.emplace_back(heard_from(view, impact.position, 2 * std::sqrt(force), kCrash))
        .force = force;
    if (felt > kGlassSpeed)
      sounds.hits.push_back(heard_from(view, impact.position, 0.5F + force, kGlass));
  }
  std::sort(sounds.hits.begin(), sounds.hits.end(),
            [](const SoundEffect& a, const SoundEffect& b) { return a.gain > b.gain; });
  sounds.hits.resize(std::min(sounds.hits.size(), kMostHitsAtOnce));
  hear_countdown(scene, sounds);
  if (const SceneCar* car = scene.find(subject)) {
    const float nearness = heard_from(view, car->pose.position, 1).gain;
    sounds.skid = skid * nearness;
    sounds.wind = std::min(length(car->velocity) / 60, 1.0F) * nearness;
    if ((car->crush.lost & kWheelParts) != 0)
      sounds.grinding = std::min(length(car->velocity) / 10, 1.0F) * nearness;
  }
  return sounds;
}

void AudioListener::hear_engines(const Scene& scene, const CameraView& view, float pace,
                                 Soundscape& sounds) {
  std::vector<const SceneCar*> nearest;
  const auto range = [&](const SceneCar* car) {
    return length_squared(car->pose.position - view.eye);
  };
  for (const SceneCar& car : scene.cars) {
    if (range(&car) < kEarshot * kEarshot) nearest.push_back(&car);
  }
  const std::size_t count = std::min(nearest.size(), sounds.engines.size());
  std::partial_sort(nearest.begin(), nearest.begin() + static_cast<std::ptrdiff_t>(count),
                    nearest.end(),
                    [&](const auto* a, const auto* b) { return range(a) < range(b); });
  nearest.resize(count);

  // A car keeps its voice, or the pitch would slide whenever two changed places.
  voices_.resize(sounds.engines.size());
  for (CarId& voice : voices_) {
    const auto holds = [&](const SceneCar* car) { return car->id == voice; };
    if (std::none_of(nearest.begin(), nearest.end(), holds)) voice = {};
  }
  for (const SceneCar* car : nearest) {
    auto voice = std::find(voices_.begin(), voices_.end(), car->id);
    if (voice == voices_.end()) voice = std::find(voices_.begin(), voices_.end(), CarId{});
    *voice = car->id;
    const SoundEffect heard =
        heard_from(view, car->pose.position, car->id == scene.own_car ? 1 : 0.6F);
    EngineSound& engine = sounds.engines[voice - voices_.begin()] =
        engine_sound(scene.specs[car->spec], *car);
    engine.pitch_hz *= std::sqrt(pace);
    engine.gain = heard.gain, engine.pan = heard.pan;
  }
}

void AudioListener::hear_shots(const Scene& scene, const CameraView& view, Soundscape& sounds) {
  std::vector<PropId> balls;
  for (const SceneProp& prop : scene.props) {
    if (!prop.ball || distance(prop.pose.position, view.eye) > kEarshot / 4) continue;
    balls.push_back(prop.id);
    if (length(prop.velocity) > 10 &&
        std::find(balls_.begin(), balls_.end(), prop.id) == balls_.end()) {
      sounds.hits.push_back(heard_from(view, prop.pose.position, 0.6F, SoundEffect::Timbre::kShot));
    }
  }
  balls_ = std::move(balls);
}

void AudioListener::hear_countdown(const Scene& scene, Soundscape& sounds) {
  const double left =
      (static_cast<double>(scene.round.phase_end_tick) - scene.tick) / scene.tick_rate;
  const bool counting = scene.round.phase == Phase::kCountdown;
  const int count = counting ? static_cast<int>(std::clamp(std::ceil(left), 1.0, 4.0)) : 0;
  if (count != countdown_ && count < 4 && (counting || scene.round.phase == Phase::kRunning)) {
    sounds.hits.push_back({counting ? SoundEffect::Timbre::kBeep : SoundEffect::Timbre::kGo, 1});
  }
  countdown_ = count;
}

}  // namespace pileup::viewer
