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

/// A thud, metal that crunches in bursts, and panels that ring.
float crash_sample(float force, float age, float cycles, float noise) {
  const float fading = std::exp(-age * std::lerp(16.0F, 4.5F, force));
  const float bursts = 1 + force * tone(cycles * 17) * tone(cycles * 7.3F);
  return fading *
         (tone(cycles * std::lerp(85.0F, 42.0F, force)) + (0.9F + 1.5F * force) * noise * bursts +
          0.12F * (tone(cycles * 431) + tone(cycles * 1187) + tone(cycles * 1913)));
}

}  // namespace

void Mixer::play(const Soundscape& sounds, float volume) {
  volume_ = volume;
  for (std::size_t i = 0; i < engines_.size(); ++i) engines_[i].wanted = sounds.engines[i];
  wanted_skid_ = sounds.skid;
  wanted_wind_ = sounds.wind;
  wanted_grinding_ = sounds.grinding;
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

/// Cylinders of unequal strength fire in turn, through an exhaust that opens with the load.
float Mixer::next_sample(Engine& engine, float noise) {
  glide(engine.now.gain, engine.wanted.gain);
  if (engine.now.gain == 0) return 0;
  glide(engine.now.pitch_hz, engine.wanted.pitch_hz);
  glide(engine.now.load, engine.wanted.load);
  glide(engine.now.pan, engine.wanted.pan);
  constexpr std::array kWeakness{0.0F, 0.75F, 0.25F, 1.0F, 0.1F, 0.9F, 0.6F, 0.35F, 0.8F, 0.5F};
  engine.phase += engine.now.pitch_hz * kSampleSeconds;
  if (engine.phase >= 1) {
    engine.phase -= 1;
    engine.cylinder = (engine.cylinder + 1) % engine.wanted.cylinders;
    const float weakness = kWeakness[static_cast<std::size_t>(engine.cylinder) % kWeakness.size()];
    engine.stroke = noise > 1 - 2 * engine.wanted.misfire ? 0 : 1 - engine.wanted.burble * weakness;
  }
  const float left_of_stroke = 1 - engine.phase;
  const float pulse = left_of_stroke * left_of_stroke * engine.stroke * (1 + noise * 0.45F);
  const float crank = (static_cast<float>(engine.cylinder) + engine.phase) * 2 /
                      static_cast<float>(engine.wanted.cylinders);
  engine.filtered += (pulse - 0.27F - engine.filtered) * (0.05F + 0.13F * engine.now.load);
  return (engine.filtered + 0.18F * tone(crank)) * engine.now.gain *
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
      sample = crash_sample(ringing.hit.force, age, cycles, ringing.filtered);
      break;
    case SoundEffect::Timbre::kGlass: {
      // Shards land one after another, each with a note of its own.
      const float shard = std::floor(age * 23), since = age - shard / 23;
      const auto pick = static_cast<float>(
          scrambled(static_cast<std::uint32_t>(shard + ringing.pitch * 999)) % 3000);
      sample = 0.5F * (noise - ringing.filtered) * fading(14) +
               0.3F * tone(since * (3200 + pick)) * std::exp(-since * 90) * fading(3.5F);
      break;
    }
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
  glide(grinding_, wanted_grinding_);
  rumble_ += (noise - rumble_) * 0.03F;
  skid_phase_ = std::fmod(skid_phase_ + (880 + rumble_ * 1100) * kSampleSeconds, 1.0F);
  return rumble_ * wind_ * 0.9F + (tone(skid_phase_) + noise * 0.2F) * skid_ * 0.1F +
         noise * std::abs(rumble_) * grinding_ * 2.5F;
}

}  // namespace pileup::viewer
