#pragma once

#include <vector>

#include "car/neighbours.h"
#include "car/rigid_view.h"
#include "car/swept_box.h"

namespace pileup::soft {

/// An overlap between cars is undone at most this fast, in m/s.
inline constexpr float kFastestParting = 2;

/// A car that is close to another, as a rigid body.
struct PairBody {
  std::uint32_t car = kNoCar;
  Vec3 origin, centre;
  Hull hull;  ///< From `origin`.
  RigidView rigid;
  Vec3 move, spin;      ///< Before any push.
  float turning = 0;    ///< The most that its spin moves a corner.
  bool braced = false;  ///< Its hull touches the ground.
};

/// The one contact between two cars.
struct Push {
  /// One of its directions.
  struct Axis {
    Vec3 direction, twist_a, twist_b, spin_a, spin_b;
    float mass = 0, impulse = 0;
  };

  std::uint32_t a = 0, b = 0;  ///< Bodies.
  float lightness_a = 0, lightness_b = 0;
  Axis normal, slide;  ///< `normal` starts with the last tick's impulse.
  float least = 0;     ///< They must part by this much; negative lets them close.
  Pair* pair = nullptr;
  Vec3 arm_a;
  /// A body that stands on its wheels with the other resting on it, or kNoCar. Its springs will
  /// answer the load, so it is turned only after the solve; else the load would creep off it.
  std::uint32_t bearer = kNoCar;
};

/// A pair that is close enough for the swept box test.
struct Meeting {
  Pair* pair = nullptr;
  std::uint32_t a = 0, b = 0;  ///< Bodies.
  bool pushes = false;
  std::array<bool, 2> stands{};  ///< Whether a may stand on b, and b on a.
  Vec3 normal;
};

/// Finds which pairs touch in the coming tick, and stands wheels on the roofs under them.
class PairContacts {
 public:
  PairContacts(Fleet& fleet, Workers& workers) : fleet_(fleet), workers_(workers) {}

  void find(std::span<Pair> pairs);
  std::span<const PairBody> bodies() const { return {bodies_.data(), cars_.size()}; }
  /// In the order of their pairs.
  std::span<const Meeting> meetings() const { return meetings_; }
  /// Of a meeting that pushes.
  Push& push(std::size_t meeting) { return pushes_[meeting]; }

 private:
  void make_room();
  bool may_touch(Pair& pair) const;
  std::uint32_t body_index(std::uint32_t car);
  PairBody body_of(std::uint32_t car) const;
  void collide(Meeting& meeting, Push& push) const;
  bool bears(const PairBody& body, Vec3 outward) const;
  void stand_on(const PairBody& upper, const PairBody& lower, Vec3 normal);

  Fleet& fleet_;
  Workers& workers_;
  std::vector<std::uint32_t> body_indices_;  ///< By car.
  std::vector<std::uint32_t> cars_;          ///< By body.
  std::vector<PairBody> bodies_;
  std::vector<Meeting> meetings_;
  std::vector<Push> pushes_;  ///< By meeting.
};

}  // namespace pileup::soft
