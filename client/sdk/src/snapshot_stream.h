// The snapshots of one connection: decoding them, and what they tell of the link and the clock.
#pragma once

#include <array>
#include <optional>
#include <string_view>

#include "clock.h"
#include "input_stream.h"
#include "interpolation_buffer.h"
#include "pileup/sdk/client.h"

namespace pileup::sdk {

class SnapshotStream {
 public:
  /// `stats` must outlive it.
  SnapshotStream(int tick_rate, bool damage, bool skims, NetStats& stats);

  void start_world(std::uint32_t world);
  /// False for a message to skip. Throws InputError for a malformed one.
  bool decode(std::string_view message, wire::Snapshot& snapshot);
  std::optional<wire::SnapshotAck> ack() const { return decoder_.ack(); }

  /// Steers this clock and that of `inputs` by the newest snapshot, if they have not had it.
  void steer_clocks(double now, InputStream& inputs);
  InterpolationClock& clock() { return clock_; }

  /// From the newest snapshot, and `predicted` if that is not null. Returns false without a car.
  bool surroundings(float radius, std::uint64_t input_tick, const Keyframe* predicted,
                    Surroundings& seen) const;

 private:
  struct SeenCar {
    Pose pose;
    Vec3 velocity;
  };
  static constexpr std::size_t kMaxSightings = 16;

  void count(const wire::Snapshot& snapshot, std::size_t bytes);
  void note_sightings(const wire::Snapshot& snapshot);

  NetStats& stats_;
  int tick_rate_;
  bool skims_;
  wire::SnapshotDecoder decoder_;
  InterpolationClock clock_;

  wire::SnapshotHeader newest_;
  bool clocks_behind_ = false;
  std::optional<std::uint16_t> sequence_;
  double loss_ = 0;

  std::optional<SeenCar> own_;
  std::uint32_t own_spec_ = 0;
  std::size_t sighting_count_ = 0;
  std::array<SeenCar, kMaxSightings> sightings_;
};

}  // namespace pileup::sdk
