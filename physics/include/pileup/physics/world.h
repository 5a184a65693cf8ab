#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/physics/cars.h"
#include "pileup/physics/events.h"
#include "pileup/physics/ground.h"
#include "pileup/physics/joints.h"
#include "pileup/physics/level.h"
#include "pileup/physics/props.h"
#include "pileup/physics/queries.h"
#include "pileup/physics/workers.h"

namespace pileup {

/// Rises whenever the same inputs may give other results.
inline constexpr std::uint32_t kPhysicsVersion = 2;

inline constexpr int kMinTickRate = 20;
inline constexpr int kMaxTickRate = 240;

/// The instruction sets that this machine can run, best first. The last is "scalar".
std::vector<std::string> instruction_sets();

/// `threads` and `simd` change no result.
struct WorldOptions {
  int tick_rate = 60;
  int threads = 1;
  std::string simd = "best";  ///< Or one of instruction_sets().
  bool sleep = true;          ///< Whether props at rest stop being simulated.
  float damage = 1;           ///< Multiplies the harm that hits do; 0 to 10.
  /// How many parts that have come off cars may be props at once, up to 1,024. With 0, none is.
  int loose_parts = 0;
};

/// All that decides a world's later ticks, from World::save(). It lives in memory and never
/// changes; copies share it.
class SavedWorld {
 private:
  friend class World;
  struct Contents;
  explicit SavedWorld(std::shared_ptr<const Contents> contents) : contents_(std::move(contents)) {}
  std::shared_ptr<const Contents> contents_;
};

struct IslandWork;

/// Cars, props and joints on one ground. The same calls give the same bits on every machine.
/// One thread changes a World at a time. While none does, any number may call const functions.
class World {
 public:
  /// Has the built-in specs, and nothing on the ground.
  explicit World(std::shared_ptr<const Ground> ground, const WorldOptions& options = {});
  /// Has the level's specs, scripted cars, props, joints and triggers, with the same indices
  /// as in the level. `ground` is the level's, if it is already built.
  explicit World(const Level& level, const WorldOptions& options = {},
                 std::shared_ptr<const Ground> ground = nullptr);
  ~World();
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;

  Cars& cars();
  const Cars& cars() const;
  Props& props();
  const Props& props() const;
  Joints& joints();
  const Joints& joints() const;
  const Ground& ground() const;
  /// Free for other work between steps.
  Workers& workers();

  void step();
  /// Not part of the kit: a step that freezes props as it must, to keep its islands within `budget`
  /// units of work. 0 is no budget, and counts nothing.
  const IslandWork& step_within(std::uint32_t budget);
  /// Steps taken.
  std::uint64_t tick() const;
  int tick_rate() const;
  /// The hits of the last step, in a repeatable order.
  std::span<const Contact> contacts() const;
  std::span<const JointBreak> joint_breaks() const;
  std::span<const TriggerEvent> trigger_events() const;

  /// Oldest first. They come and go as a step begins.
  std::span<const LoosePart> loose_parts() const;

  /// Returns its index. The world only reports a trigger; its actions are the game's to take.
  /// Throws InputError for a bad box or an unknown joint.
  std::uint32_t add_trigger(const Trigger& trigger);
  std::span<const Trigger> triggers() const;
  bool trigger_on(std::uint32_t trigger) const;

  /// The nearest hit along `direction`, which has any non-zero length. A body that the ray starts
  /// inside is not hit.
  std::optional<RayHit> cast_ray(Position from, Vec3 direction, float max_distance,
                                 const QueryFilter& filter = {}) const;
  /// Replaces `found` with the bodies that overlap `shape` placed at `pose`, in a repeatable
  /// order. A null one is the ground.
  void overlap(const Shape& shape, const Pose& pose, std::vector<BodyId>& found,
               const QueryFilter& filter = {}) const;

  SavedWorld save() const;
  /// From then on, the same calls give the same bits as in the world that was saved, and its
  /// handles are good here. Throws InputError if that had another Ground, `tick_rate`, `sleep` or
  /// `loose_parts`.
  void restore(const SavedWorld& saved);
  /// A new world, with these options and this ground, that is restored from this one.
  World copy() const;

  /// Covers every bit of every body's state.
  std::uint64_t hash() const;
  /// The instruction set in use.
  std::string_view simd() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup
