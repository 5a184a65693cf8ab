// Plays a level with its scripts, and holds it to the rules of contact in docs/contact.md.
#pragma once

#include <optional>
#include <string>

#include "pileup/physics/world.h"

namespace pileup::hunter {

/// Energy may rise by this height of all that moves, in metres, and this share of its kinetic part.
inline constexpr double kHeightTolerance = 0.05, kKineticTolerance = 0.01;
/// Joints hold to this gap, in metres, up to kMaxJointMassRatio.
inline constexpr float kGapTolerance = 0.02F;

enum class Rule : std::uint8_t { kEnergy, kSide, kGap, kRest, kRestore };

struct Foul {
  Rule rule{};
  std::uint64_t tick = 0;
  std::string what;
};

/// What a level cannot say about itself.
struct Confines {
  /// Everything stays inside, and above some ground.
  std::optional<Bounds> arena;
  /// The closed shapes in the ground, which nothing enters.
  std::vector<PropDef> solids;
};

class Referee {
 public:
  /// `level` must outlive it.
  explicit Referee(const Level& level, const WorldOptions& options = {},
                   const Confines& confines = {});

  /// Steps once, and returns the first rule that the step broke.
  std::optional<Foul> step();
  /// Steps `world` as the scripts say. It may be a copy of this one's.
  void advance(World& world) const;

  World& world() { return world_; }
  float widest_gap() const;

 private:
  struct Energy {
    double kinetic = 0, potential = 0;
  };
  struct PropMass {
    PropId id;
    std::array<Vec3, 3> inertia;  ///< Columns, in its own frame.
    std::vector<Vec3> middles;    ///< Of its shapes.
    double last_energy = 0;       ///< Potential, of a loose part.
  };

  void weigh(PropId id);
  void follow_loose_parts();
  float spring_stiffness(JointId joint) const;
  Energy energy_of(const PropMass& prop, const PropState& state) const;
  Energy energy() const;
  double suspension_energy() const;
  double most_work() const;
  std::optional<std::string> check_energy();
  std::optional<std::string> check_sides();
  bool is_astray(Position place);

  const Level& level_;
  World world_, solids_, scales_{nullptr};
  std::optional<Bounds> arena_;
  std::vector<PropMass> props_;
  std::vector<std::pair<JointId, float>> springs_;
  std::vector<BodyId> found_;
  bool driven_ = false;  ///< A kinematic prop moves, with no limit to its work or its force.
  double mass_ = 0, work_ = 0, allowed_ = 0;
  float gap_limit_ = kGapTolerance;
};

}  // namespace pileup::hunter
