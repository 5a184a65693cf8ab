// The unreliable half of one connection: snapshots in, inputs out, and the clocks that pace both.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

#include "clock.h"
#include "input_stream.h"
#include "link.h"
#include "stage.h"

namespace pileup::sdk {

class Feed {
 public:
  /// With neither, no bodies are kept, and draw() gives none.
  struct Wants {
    bool drawing = true;
    bool prediction = true;
  };

  /// `stats` must outlive it, as must `hub`.
  Feed(Hub::Parts& hub, const wire::Welcome& welcome, Wants wants, double round_trip_s,
       NetStats& stats);

  /// Forgets the last round's world. The next is not taken in until enter().
  void leave();
  void enter(std::uint32_t world, std::shared_ptr<const BuiltLevel> built);

  /// Both throw InputError for what a server cannot mean.
  void receive(std::string_view message, const Round& round);
  void apply(const wire::ServerEvent& event);

  /// Keeps time, sends inputs if they are due, and predicts. Returns whether `input` was used.
  bool advance(double now, const Input& input, Link& link);
  void draw(Scene& scene, double now);
  /// Returns false without a car.
  bool look(float radius, Surroundings& seen) const;

 private:
  struct Sighting {
    Pose pose;
    Vec3 velocity;
  };
  static constexpr std::size_t kMaxSightings = 16;

  void count(const wire::Snapshot& snapshot, std::size_t bytes);
  void note_sightings(const wire::Snapshot& snapshot);

  Hub::Parts& hub_;
  NetStats& stats_;
  int tick_rate_;
  Wants wants_;
  wire::SnapshotDecoder decoder_;
  PlayoutClock playout_;
  InputStream inputs_;
  std::shared_ptr<const BuiltLevel> built_;
  std::unique_ptr<Stage> stage_;

  wire::SnapshotHeader newest_;
  bool unheeded_ = false;  ///< Whether the clocks have yet to hear of `newest_`.
  std::optional<std::uint16_t> sequence_;
  double loss_ = 0;

  std::optional<Sighting> own_;
  std::uint32_t own_spec_ = 0;
  std::size_t sighting_count_ = 0;
  std::array<Sighting, kMaxSightings> sightings_;
};

}  // namespace pileup::sdk
