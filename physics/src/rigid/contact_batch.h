#pragma once

#include <limits>

#include "batch_math.h"
#include "rigid/contact_constraint.h"

namespace pileup::rigid {

/// Eight ContactConstraints that share no moving body and do not bounce, one to a lane. Each step
/// is that of ContactSolver. A missing point or constraint has no mass, and so does nothing.
class alignas(64) ContactBatch {
 public:
  using Constraints = std::array<ContactConstraint, kBatchLanes>;

  /// Each has room for all points. Those that it lacks are as constructed.
  void pack(SolverBodies& bodies, const Constraints& patches);
  /// Sets what has been solved for, and the tangents.
  void unpack(std::size_t lane, ContactConstraint& patch) const;

  void warm_start(SolverBodies& bodies) const;
  void measure_gaps(SolverBodies& bodies);
  /// Returns the most that it changed the speed between each two bodies.
  Float8 solve(SolverBodies& bodies, Pass pass, float settled);
  void end_step(float step);
  void list_impulses(std::size_t lane, std::size_t points, std::vector<float*>& impulses);

 private:
  struct LeverLanes {
    Vec3x8 a, b, spin_a, spin_b;
  };
  struct PointLanes {
    LeverLanes lever;
    Float8 effective_mass, impulse, gap, radius;
  };
  class PairLanes;

  void solve_friction(PairLanes& pair, float time);

  std::array<std::uint32_t, kBatchLanes> a_, b_;
  std::size_t point_count_;  ///< The most in any lane.
  Float8 inverse_mass_a_, inverse_mass_b_;
  Float8 softness_, push_share_;
  Mask8 several_;  ///< Has more than one point.
  Vec3x8 normal_;
  std::array<PointLanes, kMaxPatchPoints> points_;
  Vec3x8 twist_a_, twist_b_;
  Float8 twist_mass_, twist_impulse_, friction_;
  std::array<Vec3x8, 2> tangents_;
  std::array<LeverLanes, 2> slide_levers_;
  std::array<Float8, 2> carried_, slide_impulse_;
  std::array<Float8, 4> slide_mass_;
  std::array<Float8, kMaxPatchPoints> first_gaps_;
  Float8 total_impulse_;
};

/// As BodyPair.
class ContactBatch::PairLanes {
 public:
  [[gnu::always_inline]] PairLanes(SolverBodies& bodies, const ContactBatch& batch)
      : bodies_(bodies.all().data()),
        batch_(batch),
        velocity_a_(gather_vectors([&](std::size_t i) { return bodies_[batch.a_[i]].velocity; })),
        velocity_b_(gather_vectors([&](std::size_t i) { return bodies_[batch.b_[i]].velocity; })),
        spin_a_(gather_vectors([&](std::size_t i) { return bodies_[batch.a_[i]].spin; })),
        spin_b_(gather_vectors([&](std::size_t i) { return bodies_[batch.b_[i]].spin; })) {}

  PILEUP_LANEWISE Float8 linear_speed(const Vec3x8& direction) const {
    return dot8(velocity_b_ - velocity_a_, direction);
  }
  PILEUP_LANEWISE Float8 angular_speed(const Vec3x8& a, const Vec3x8& b) const {
    return dot8(spin_b_, b) - dot8(spin_a_, a);
  }
  PILEUP_LANEWISE void push(const Vec3x8& impulse) {
    velocity_a_ = velocity_a_ - impulse * batch_.inverse_mass_a_;
    velocity_b_ = velocity_b_ + impulse * batch_.inverse_mass_b_;
  }
  PILEUP_LANEWISE void twist(const Vec3x8& spin_a, const Vec3x8& spin_b, Float8 impulse) {
    spin_a_ = spin_a_ - spin_a * impulse;
    spin_b_ = spin_b_ + spin_b * impulse;
  }
  PILEUP_LANEWISE void store() const {
    store(batch_.a_, velocity_a_, spin_a_);
    store(batch_.b_, velocity_b_, spin_b_);
  }

 private:
  PILEUP_LANEWISE void store(const std::array<std::uint32_t, kBatchLanes>& slots,
                             const Vec3x8& velocity, const Vec3x8& spin) const {
    const std::array<V3, kBatchLanes> velocities = by_lane(velocity), spins = by_lane(spin);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kBatchLanes; ++i) {
      // What is fixed is shared with other lanes and threads.
      SolverBody& body = bodies_[slots[i]];
      if (body.inverse_mass != 0) body.velocity = velocities[i], body.spin = spins[i];
    }
  }

  SolverBody* bodies_;
  const ContactBatch& batch_;
  Vec3x8 velocity_a_, velocity_b_, spin_a_, spin_b_;
};

PILEUP_LANEWISE void ContactBatch::pack(SolverBodies& bodies, const Constraints& patches) {
  point_count_ = 0;
  for (std::size_t i = 0; i < kBatchLanes; ++i) {
    const ContactConstraint& patch = patches[i];
    a_[i] = patch.a, b_[i] = patch.b;
    point_count_ = std::max<std::size_t>(point_count_, patch.count);
    several_[i] = patch.count > 1 ? -1 : 0;
    inverse_mass_a_[i] = bodies[patch.a].inverse_mass;
    inverse_mass_b_[i] = bodies[patch.b].inverse_mass;
    softness_[i] = patch.softness, push_share_[i] = patch.push_share, friction_[i] = patch.friction;
    twist_mass_[i] = patch.twist_mass, twist_impulse_[i] = patch.twist_impulse;
    for (std::size_t k = 0; k < 2; ++k)
      carried_[k][i] = patch.carried[k], slide_impulse_[k][i] = patch.slide_impulse[k];
    for (std::size_t k = 0; k < 4; ++k) slide_mass_[k][i] = patch.slide_mass[k];
  }
  const auto pack_lever = [](LeverLanes& lanes, const auto& lever) {
    lanes.a = gather_vectors([&](std::size_t i) { return lever(i)->a; });
    lanes.b = gather_vectors([&](std::size_t i) { return lever(i)->b; });
    lanes.spin_a = gather_vectors([&](std::size_t i) { return lever(i)->spin_a; });
    lanes.spin_b = gather_vectors([&](std::size_t i) { return lever(i)->spin_b; });
  };
  normal_ = gather_vectors([&](std::size_t i) { return patches[i].normal; });
  twist_a_ = gather_vectors([&](std::size_t i) { return patches[i].twist_a; });
  twist_b_ = gather_vectors([&](std::size_t i) { return patches[i].twist_b; });
  for (std::size_t k = 0; k < 2; ++k) {
    tangents_[k] = gather_vectors([&](std::size_t i) { return patches[i].tangents[k]; });
    pack_lever(slide_levers_[k], [&](std::size_t i) { return &patches[i].slide_levers[k]; });
  }
  for (std::size_t k = 0; k < point_count_; ++k) {
    PointLanes& point = points_[k];
    pack_lever(point.lever, [&](std::size_t i) { return &patches[i].points[k].lever; });
    point.effective_mass =
        gather_numbers([&](std::size_t i) { return patches[i].points[k].effective_mass; });
    point.impulse = gather_numbers([&](std::size_t i) { return patches[i].points[k].impulse; });
    point.radius = gather_numbers([&](std::size_t i) { return patches[i].points[k].radius; });
    point.gap = first_gaps_[k] =
        gather_numbers([&](std::size_t i) { return patches[i].points[k].gap; });
  }
  total_impulse_ = Float8{};
}

inline void ContactBatch::unpack(std::size_t lane, ContactConstraint& patch) const {
  for (std::size_t k = 0; k < patch.count; ++k)
    patch.points[k].impulse = points_[k].impulse[lane], patch.points[k].gap = points_[k].gap[lane];
  for (std::size_t k = 0; k < 2; ++k) {
    patch.tangents[k] = V3{tangents_[k].x[lane], tangents_[k].y[lane], tangents_[k].z[lane], 0};
    patch.slide_impulse[k] = slide_impulse_[k][lane];
  }
  patch.twist_impulse = twist_impulse_[lane];
  patch.total_impulse = total_impulse_[lane];
}

PILEUP_LANEWISE void ContactBatch::warm_start(SolverBodies& bodies) const {
  PairLanes pair(bodies, *this);
  Float8 normal_impulse{};
  for (const PointLanes& point : std::span(points_).first(point_count_)) {
    pair.twist(point.lever.spin_a, point.lever.spin_b, point.impulse);
    normal_impulse += point.impulse;
  }
  pair.twist(twist_a_, twist_b_, twist_impulse_);
  pair.twist(slide_levers_[0].spin_a, slide_levers_[0].spin_b, slide_impulse_[0]);
  pair.twist(slide_levers_[1].spin_a, slide_levers_[1].spin_b, slide_impulse_[1]);
  pair.push(normal_ * normal_impulse + tangents_[0] * slide_impulse_[0] +
            tangents_[1] * slide_impulse_[1]);
  pair.store();
}

PILEUP_LANEWISE void ContactBatch::measure_gaps(SolverBodies& bodies) {
  const Float8 parted = dot8(normal_, gather_vectors([&](std::size_t i) {
                               return bodies[b_[i]].moved - bodies[a_[i]].moved;
                             }));
  const Vec3x8 turned_a = gather_vectors([&](std::size_t i) { return bodies[a_[i]].turned; }),
               turned_b = gather_vectors([&](std::size_t i) { return bodies[b_[i]].turned; });
  for (std::size_t k = 0; k < point_count_; ++k) {
    const LeverLanes& lever = points_[k].lever;
    points_[k].gap =
        first_gaps_[k] + (parted + (dot8(turned_b, lever.b) - dot8(turned_a, lever.a)));
  }
}

PILEUP_LANEWISE Float8 ContactBatch::solve(SolverBodies& bodies, Pass pass, float settled) {
  const bool soft = pass == Pass::kPush;
  const float rate = 1 / bodies.step();
  const float out_of_touch = soft ? std::numeric_limits<float>::max() : kTouching;
  const Float8 zero{}, one = every_lane(1), inverse_mass = inverse_mass_a_ + inverse_mass_b_;
  const Float8 push_rate = soft ? push_share_ * rate : zero, yielding = soft ? 1 - softness_ : one;
  PairLanes pair(bodies, *this);
  Float8 parting = pair.linear_speed(normal_), pushed{}, worst{};
  Mask8 unsettled = Mask8{} - 1;
  for (int sweep = 0; sweep < kMaxPatchSweeps && any_lane(unsettled); ++sweep) {
    Float8 changed{};
    for (PointLanes& point : std::span(points_).first(point_count_)) {
      const Float8 gap = point.gap, before = point.impulse;
      const Float8 allowed =
          lane_max(gap * rate, lane_max(gap * push_rate, every_lane(-kMaxPushSpeed)));
      const Float8 firm = gap > 0 ? one : yielding;
      const Mask8 solved = unsettled & ((gap <= out_of_touch) | (before != 0));
      const Float8 kept = solved ? (before - point.effective_mass * allowed) * firm : before,
                   mass = solved ? point.effective_mass * firm : zero;
      const Float8 speed = parting + pair.angular_speed(point.lever.a, point.lever.b);
      const Float8 impulse = lane_max(kept - mass * speed, zero), change = impulse - before;
      pair.twist(point.lever.spin_a, point.lever.spin_b, change);
      parting += inverse_mass * change, pushed += change;
      point.impulse = impulse;
      changed = lane_max(changed, lane_max(change, -change));
    }
    changed *= inverse_mass;
    worst = lane_max(worst, changed);
    unsettled &= several_ & (changed >= settled);
  }
  pair.push(normal_ * pushed);
  solve_friction(pair, bodies.middle_of_step());
  pair.store();
  return worst;
}

PILEUP_LANEWISE void ContactBatch::solve_friction(PairLanes& pair, float time) {
  Float8 normal_impulse{}, twist_limit{};
  for (const PointLanes& point : std::span(points_).first(point_count_))
    normal_impulse += point.impulse, twist_limit += point.impulse * point.radius;
  const Float8 most_twist = several_ ? friction_ * twist_limit : Float8{};
  const Float8 wanted = twist_impulse_ - twist_mass_ * pair.angular_speed(normal_, normal_);
  const Float8 twist = lane_min(lane_max(wanted, -most_twist), most_twist);
  pair.twist(twist_a_, twist_b_, twist - twist_impulse_);
  twist_impulse_ = twist;

  const auto& [first, second] = slide_levers_;
  const Float8 u = (pair.linear_speed(tangents_[0]) - carried_[0] * time) +
                   pair.angular_speed(first.a, first.b),
               v = (pair.linear_speed(tangents_[1]) - carried_[1] * time) +
                   pair.angular_speed(second.a, second.b);
  const Float8 old_x = slide_impulse_[0], old_y = slide_impulse_[1];
  Float8 x = old_x - (slide_mass_[0] * u + slide_mass_[1] * v),
         y = old_y - (slide_mass_[1] * u + slide_mass_[2] * v);
  const Float8 most = friction_ * normal_impulse;
  if (const Mask8 slips = x * x + y * y > most * most; any_lane(slips)) {
    const Float8 slip_x = old_x - slide_mass_[3] * u, slip_y = old_y - slide_mass_[3] * v;
    const Float8 scale =
        lane_min(most / lane_sqrt(slip_x * slip_x + slip_y * slip_y + 1e-30F), every_lane(1));
    x = slips ? slip_x * scale : x, y = slips ? slip_y * scale : y;
  }
  pair.twist(first.spin_a, first.spin_b, x - old_x);
  pair.twist(second.spin_a, second.spin_b, y - old_y);
  pair.push(tangents_[0] * (x - old_x) + tangents_[1] * (y - old_y));
  slide_impulse_[0] = x, slide_impulse_[1] = y;
}

PILEUP_LANEWISE void ContactBatch::end_step(float step) {
  Float8 mass{}, impulse{};
  for (const PointLanes& point : std::span(points_).first(point_count_))
    mass += point.effective_mass, impulse += point.impulse;
  total_impulse_ += impulse;
  const Float8 bearable = mass * (kMostSink * kPushShare), load = impulse * step;
  softness_ = load * kSoftness > bearable ? bearable / (load + 1e-30F) : every_lane(kSoftness);
}

inline void ContactBatch::list_impulses(std::size_t lane, std::size_t points,
                                        std::vector<float*>& impulses) {
  const auto list = [&](Float8& row) { impulses.push_back(reinterpret_cast<float*>(&row) + lane); };
  for (PointLanes& point : std::span(points_).first(points)) list(point.impulse);
  list(slide_impulse_[0]), list(slide_impulse_[1]), list(twist_impulse_);
}

}  // namespace pileup::rigid
