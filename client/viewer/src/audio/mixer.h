#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "art/random.h"

namespace pileup::viewer {

struct EngineSound {
  float pitch_hz = 0;
  float load = 0;  ///< 0 to 1, as is `gain`.
  float gain = 0;
  float pan = 0;  ///< -1 is left.
  int cylinders = 4;
  float burble = 0;   ///< From 0 to 1: how much weaker some cylinders are.
  float misfire = 0;  ///< The share of strokes that fail.
};

/// A sound that plays once.
struct SoundEffect {
  enum class Timbre : std::uint8_t { kCrash, kKnock, kShot, kBeep, kGo, kGlass };
  Timbre kind = Timbre::kCrash;
  float gain = 0;
  float pan = 0;
  float force = 0;  ///< From 0 to 1. A harder crash is deeper, and crunches for longer.
};

/// All that can be heard at one moment.
struct Soundscape {
  std::array<EngineSound, 5> engines;
  float skid = 0, wind = 0, grinding = 0;
  std::vector<SoundEffect> hits;  ///< Those that begin now.
};

/// Synthesises a soundscape. Needs no device.
class Mixer {
 public:
  static constexpr int kSampleRate = 44100;

  void play(const Soundscape& sounds, float volume);
  /// Fills pairs of left and right samples, each from -1 to 1.
  void render(std::span<float> stereo);

 private:
  struct Engine {
    EngineSound wanted, now;
    float phase = 0, filtered = 0, stroke = 0;
    int cylinder = 0;
  };
  struct Ringing {
    SoundEffect hit;
    float age = 0, pitch = 1, filtered = 0;
  };
  static float next_sample(Engine& engine, float noise);
  static float next_sample(Ringing& ringing, float noise);
  float next_road_sample(float noise);

  std::array<Engine, std::tuple_size_v<decltype(Soundscape::engines)>> engines_;
  std::array<Ringing, 12> ringing_;
  std::size_t next_ringing_ = 0;
  float volume_ = 0, wanted_skid_ = 0, wanted_wind_ = 0, wanted_grinding_ = 0;
  float skid_ = 0, wind_ = 0, grinding_ = 0, skid_phase_ = 0, rumble_ = 0;
  Random random_;
};

}  // namespace pileup::viewer
