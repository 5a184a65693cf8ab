// The unreliable message from server to client. One snapshot is one datagram. It names cars and
// props by their slot in the client's view, and codes each against an acknowledged state.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "pileup/physics/events.h"
#include "pileup/wire/bodies.h"
#include "pileup/wire/inputs.h"

namespace pileup::wire {

inline constexpr std::size_t kMaxSnapshotBytes = 1150;
/// In one view, for cars and again for props.
inline constexpr std::size_t kSlots = 1024;
/// Holds the client's own car, and never another.
inline constexpr std::uint16_t kOwnSlot = 0;
/// A snapshot's baseline is at most this many snapshots before it.
inline constexpr int kBaselineWindow = 32;
inline constexpr std::size_t kMaxImpacts = 8;

struct InputAck {
  std::uint64_t tick = 0;  ///< Of the newest input that came, whether or not it could be used.
  /// From its arrival to the start of its tick; negative if it came late. A raw sample.
  std::int32_t lead_ms = 0;
  bool operator==(const InputAck&) const = default;
};

struct SnapshotHeader {
  std::uint32_t world = 0;
  std::uint64_t tick = 0;
  std::uint32_t interval = 3;  ///< Ticks until the next snapshot, as far as the server knows.
  std::optional<InputAck> input;
  bool held = false;  ///< The rules hold the own car on its brakes, whatever the input.
  bool operator==(const SnapshotHeader&) const = default;
};

/// Enough to restart the own car's physics: points within 0.3 mm, and velocities within 2 mm/s.
struct OwnCar {
  CarState state;
  Controls controls;  ///< Those that the last step used.
};

struct CarUpdate {
  std::uint16_t slot = 0;
  bool entered = false;  ///< New to the view.
  bool near = false;     ///< Among the 16 closest, or the own car.
  bool fine = false;     ///< Points are within 1 cm, and `controls` is current. Otherwise 10 cm.
  bool traits_sent = false;  ///< If not, they are as in this slot's last update.
  Pose pose;                 ///< Of the centre of mass.
  Vec3 velocity;
  Vec3 spin;  ///< Only of near cars, and with kCapabilityPrediction.
  Controls controls;
  Wobble wobble;
  const CarTraits* traits = nullptr;  ///< Never null. Valid until the next decode().
};

/// From `car.pose.position`, along the world's axes.
inline CarPoints points_of(const CarUpdate& car, const CarSpec& spec) {
  return unpack_points(car.pose.rotation, dented_shape(spec, car.traits->dents), car.wobble);
}

struct PropUpdate {
  std::uint16_t slot = 0;
  PropId id;  ///< But for a ball or a part: the level's prop of this index, or one from PropAdded.
  bool ball = false;
  std::optional<PartOrigin> origin;
  bool entered = false;
  bool asleep = false;
  PropState state;  ///< Only near props have their spin.
};

struct CarGone {
  std::uint16_t slot = 0;
  CarId id;
};

/// A ball or a part vanishes. Any other prop stays where it was last seen: it only gets no more
/// updates.
struct PropGone {
  std::uint16_t slot = 0;
  PropId id;
};

/// What one snapshot changed, all true at `header.tick`. Apply the lists in this order. A body that
/// is not listed is still in view: far ones come twice a second, and not at all while they rest.
struct Snapshot {
  SnapshotHeader header;
  std::uint16_t sequence = 0;  ///< Rises by one for each snapshot sent, so gaps are losses.
  std::optional<OwnCar> own;
  std::vector<CarGone> cars_gone;
  std::vector<PropGone> props_gone;
  std::vector<CarUpdate> cars;  ///< The own car is among them, in kOwnSlot.
  std::vector<PropUpdate> props;
  std::vector<Contact> impacts;  ///< Without `speed_a` and `impulse`.
  std::size_t own_bits = 0;      ///< Spent on `own` and on kOwnSlot.
};

/// One for each connection. It allocates only when the view grows.
class SnapshotDecoder {
 public:
  /// `damage` is whether kCapabilityDamage was granted.
  explicit SnapshotDecoder(int tick_rate, bool damage = false);
  ~SnapshotDecoder();
  SnapshotDecoder(SnapshotDecoder&&) noexcept;
  SnapshotDecoder& operator=(SnapshotDecoder&&) noexcept;

  /// Empties the view, and from now on takes only this world's snapshots.
  void start_world(std::uint32_t world);

  /// Replaces `snapshot`, which many decoders can share. Returns false for a message to skip: one
  /// that was overtaken, of another world or of a later version. Throws InputError for a malformed
  /// one, after which the decoder is of no more use.
  bool decode(std::string_view message, Snapshot& snapshot);
  /// The same, but reads no further than the own car's exact state and traits, and lists only that
  /// car. It keeps no baselines, so decode() cannot follow it in the same world.
  bool skim(std::string_view message, Snapshot& snapshot);

  /// Send this with every encode_inputs(), also while watching.
  std::optional<SnapshotAck> ack() const;

 private:
  std::unique_ptr<class SnapshotReader> reader_;
};

}  // namespace pileup::wire
