#include "audio/mixer.h"

#include <cmath>

namespace pileup::viewer {
namespace {

constexpr float kSampleSeconds = 1.0F / Mixer::kSampleRate;
/// The share of a change that each sample makes. Steps would click.
constexpr float kGlide = 0.0007F;
constexpr float kLongestHit = 1.2F, kInaudible = 1e-4F;

float tone(float cycles) { return std::sin(2 * kPi * cycles); }

void glide(float& value, float wanted) {
  // Ending exactly keeps silence silent, and clear of slow subnormal numbers.
  value = std::abs(wanted - value) < kInaudible ? wanted : value + (wanted - value) * kGlide;
}

}  // namespace

void Mixer::play(const Soundscape& sounds, float volume) {
  volume_ = volume;
  for (std::size_t i = 0; i < engines_.size(); ++i) engines_[i].wanted = sounds.engines[i];
  wanted_skid_ = sounds.skid;
  wanted_wind_ = sounds.wind;
  for (const SoundEffect& hit : sounds.hits) {
    ringing_[next_ringing_++ % ringing_.size()] = {hit, 0, random_.between(0.8F, 1.25F)};
  }
}

void Mixer::render(std::span<float> stereo) {
  for (std::size_t i = 0; i + 1 < stereo.size(); i += 2) {
    const float noise = random_.between(-1, 1);
    float left = next_road_sample(noise), right = left;
    const auto add = [&](float sample, float pan) {
      left += sample * (1 - pan * 0.7F);
      right += sample * (1 + pan * 0.7F);
    };
    for (Engine& engine : engines_) add(next_sample(engine, noise), engine.now.pan);
    for (Ringing& ringing : ringing_) add(next_sample(ringing, noise), ringing.hit.pan);
    stereo[i] = volume_ * left / (1 + std::abs(left));
    stereo[i + 1] = volume_ * right / (1 + std::abs(right));
  }
}

/// Four cylinders of unequal strength fire in turn, through an exhaust that opens with the load.
float Mixer::next_sample(Engine& engine, float noise) {
  glide(engine.now.gain, engine.wanted.gain);
  if (engine.now.gain == 0) return 0;
  glide(engine.now.pitch_hz, engine.wanted.pitch_hz);
  glide(engine.now.load, engine.wanted.load);
  glide(engine.now.pan, engine.wanted.pan);
  constexpr std::array kCylinders{1.0F, 0.72F, 0.9F, 0.62F};
  engine.phase = std::fmod(engine.phase + engine.now.pitch_hz * kSampleSeconds, 4.0F);
  const auto cylinder = static_cast<std::size_t>(engine.phase);
  const float left_of_stroke = 1 - (engine.phase - static_cast<float>(cylinder));
  const float pulse = left_of_stroke * left_of_stroke * kCylinders[cylinder] * (1 + noise * 0.45F);
  engine.filtered += (pulse - 0.27F - engine.filtered) * (0.05F + 0.13F * engine.now.load);
  return (engine.filtered + 0.18F * tone(engine.phase / 2)) * engine.now.gain *
         (0.4F + 0.3F * engine.now.load);
}

float Mixer::next_sample(Ringing& ringing, float noise) {
  if (ringing.hit.gain == 0 || ringing.age > kLongestHit) return 0;
  const float age = ringing.age += kSampleSeconds, cycles = age * ringing.pitch;
  const auto fading = [&](float rate) { return std::exp(-age * rate); };
  ringing.filtered += (noise - ringing.filtered) * 0.25F;
  float sample = 0;
  switch (ringing.hit.kind) {
    case SoundEffect::Timbre::kCrash:
      sample = tone(cycles * 58) * fading(11) + 1.8F * ringing.filtered * fading(8) +
               0.12F * (tone(cycles * 431) + tone(cycles * 1187) + tone(cycles * 1913)) * fading(9);
      break;
    case SoundEffect::Timbre::kKnock:
      sample = (tone(cycles * 170) + ringing.filtered) * fading(32);
      break;
    case SoundEffect::Timbre::kShot:
      sample = tone(14 * (1 - fading(35)) + cycles * 110) * fading(26);
      break;
    case SoundEffect::Timbre::kBeep: sample = 0.4F * tone(age * 523) * fading(9); break;
    case SoundEffect::Timbre::kGo: sample = 0.4F * tone(age * 1046) * fading(5); break;
  }
  return sample * ringing.hit.gain;
}

float Mixer::next_road_sample(float noise) {
  glide(skid_, wanted_skid_);
  glide(wind_, wanted_wind_);
  rumble_ += (noise - rumble_) * 0.03F;
  skid_phase_ = std::fmod(skid_phase_ + (880 + rumble_ * 1100) * kSampleSeconds, 1.0F);
  return rumble_ * wind_ * 0.9F + (tone(skid_phase_) + noise * 0.2F) * skid_ * 0.1F;
}

}  // namespace pileup::viewer
