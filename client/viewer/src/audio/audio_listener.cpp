#include "audio/audio_listener.h"

#include <algorithm>
#include <cmath>

namespace pileup::viewer {
namespace {

/// A sound is at full strength within this many metres, and not heard beyond the second.
constexpr float kFullSoundRange = 9, kEarshot = 140;
constexpr float kGearSpeed = 13;
constexpr std::size_t kMostHitsAtOnce = 4;

SoundEffect heard_from(const CameraView& view, Position place, float gain,
                       SoundEffect::Timbre kind = {}) {
  const Vec3 offset = place - view.eye;
  return {kind, gain * kFullSoundRange / std::max(length(offset), kFullSoundRange),
          dot(normalised(offset), view.right())};
}

/// Cars have no gearbox, but sound as if they had.
float engine_pitch(const SceneCar& car, const CarSpec& spec) {
  const float gear = length(car.velocity) / kGearSpeed, into_gear = gear - std::floor(gear);
  const float revs = gear < 1 ? gear : 0.55F + 0.45F * into_gear;
  return (36 + 130 * revs + 14 * std::abs(car.controls.throttle)) *
         std::clamp(std::cbrt(1200 / spec.mass), 0.5F, 1.5F);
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
    const bool crash = (impact.a.car || impact.b.car) && !impact.a.prop && !impact.b.prop;
    sounds.hits.push_back(
        heard_from(view, impact.position, std::min(impact.speed / 12, 1.0F) * (crash ? 1.4F : 0.7F),
                   crash ? SoundEffect::Timbre::kCrash : SoundEffect::Timbre::kKnock));
  }
  std::sort(sounds.hits.begin(), sounds.hits.end(),
            [](const SoundEffect& a, const SoundEffect& b) { return a.gain > b.gain; });
  sounds.hits.resize(std::min(sounds.hits.size(), kMostHitsAtOnce));
  hear_countdown(scene, sounds);
  if (const SceneCar* car = scene.find(subject)) {
    const float nearness = heard_from(view, car->pose.position, 1).gain;
    sounds.skid = skid * nearness;
    sounds.wind = std::min(length(car->velocity) / 60, 1.0F) * nearness;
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
    sounds.engines[voice - voices_.begin()] = {
        engine_pitch(*car, scene.specs[car->spec]) * std::sqrt(pace),
        std::abs(car->controls.throttle), heard.gain, heard.pan};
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
