#include "car/pair_solver.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "pileup/physics/detail/fastest.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::car {
namespace {

constexpr int kPairIterations = 4;
/// The share of a shift that the next tick starts from. It lets a crush of many cars open up.
constexpr float kShiftKept = 0.9F;

}  // namespace

void PairSolver::make_room() {
  const std::size_t room = fleet_.room();
  if (velocities_.capacity() >= room) return;
  velocities_.reserve(room);
  batches_.reserve(room);
  for (PairScratch& scratch : scratch_) scratch.hits.reserve(4 * room);
}

void PairSolver::start(Batch batch) {
  // Other threads may have written them.
  for (const std::uint32_t candidate : batch.candidates)
    prefetch_whole(contacts_.constraint(candidate));

  for (const std::uint32_t index : batch.bodies) {
    const PairBody& body = contacts_.bodies()[index];
    velocities_[index] = {body.move, body.spin};
  }
  for (const std::uint32_t candidate : batch.candidates) {
    const PairConstraint& constraint = contacts_.constraint(candidate);
    if (constraint.normal.impulse != 0)
      apply(constraint, constraint.normal, constraint.normal.impulse);
    if (constraint.shift_impulse != 0) shift(constraint, constraint.shift_impulse);
  }
}

inline void PairSolver::apply(const PairConstraint& constraint,
                              const PairConstraint::ConstraintAxis& axis, float impulse) {
  BodyVelocity &a = velocities_[constraint.a], &b = velocities_[constraint.b];
  a.move += axis.direction * (impulse * constraint.inverse_mass_a);
  a.spin += axis.spin_per_impulse_a * impulse;
  b.move -= axis.direction * (impulse * constraint.inverse_mass_b);
  b.spin -= axis.spin_per_impulse_b * impulse;
}

inline float PairSolver::separating_speed(const PairConstraint& constraint,
                                          const PairConstraint::ConstraintAxis& axis) const {
  const BodyVelocity &a = velocities_[constraint.a], &b = velocities_[constraint.b];
  return dot(axis.direction, a.move - b.move) + dot(axis.jacobian_a, a.spin) -
         dot(axis.jacobian_b, b.spin);
}

void PairSolver::iterate(Batch batch) {
  for (const std::uint32_t candidate : batch.candidates) {
    PairConstraint& constraint = contacts_.constraint(candidate);
    PairConstraint::ConstraintAxis &normal = constraint.normal, &slide = constraint.slide;
    const float impulse =
        std::max(0.0F, normal.impulse + (constraint.least - separating_speed(constraint, normal)) *
                                            normal.effective_mass);
    if (impulse == 0 && normal.impulse == 0) continue;
    apply(constraint, normal, impulse - normal.impulse);
    normal.impulse = impulse;
    const float friction =
        std::clamp(slide.impulse - separating_speed(constraint, slide) * slide.effective_mass,
                   -kPairFriction * impulse, kPairFriction * impulse);
    apply(constraint, slide, friction - slide.impulse);
    slide.impulse = friction;
  }
}

inline void PairSolver::shift(const PairConstraint& constraint, float impulse) {
  const Vec3 normal = constraint.normal.direction;
  velocities_[constraint.a].shift += normal * (impulse * constraint.inverse_mass_a);
  velocities_[constraint.b].shift -= normal * (impulse * constraint.inverse_mass_b);
}

/// Overlaps are undone by moving the cars, since speed given for it would stay.
void PairSolver::shift_apart(Batch batch) {
  for (const std::uint32_t candidate : batch.candidates) {
    PairConstraint& constraint = contacts_.constraint(candidate);
    if (constraint.parting <= 0 && constraint.shift_impulse == 0) continue;
    const float parted = dot(constraint.normal.direction,
                             velocities_[constraint.a].shift - velocities_[constraint.b].shift);
    const float change = std::max(
        -constraint.shift_impulse,
        (constraint.parting - parted) / (constraint.inverse_mass_a + constraint.inverse_mass_b));
    constraint.shift_impulse += change;
    shift(constraint, change);
  }
}

void PairSolver::report(const PairConstraint& constraint, std::vector<Contact>& hits) {
  const PairBody &a = contacts_.bodies()[constraint.a], &b = contacts_.bodies()[constraint.b];
  const PairConstraint::ConstraintAxis& normal = constraint.normal;
  const auto rate = static_cast<float>(fleet_.environment.tick_rate);
  const float speed_a = -(dot(normal.direction, a.move) + dot(normal.jacobian_a, a.spin)) * rate;
  const float speed =
      speed_a + (dot(normal.direction, b.move) + dot(normal.jacobian_b, b.spin)) * rate;
  // Only a steady push is a good guess at the next one.
  constraint.pair->impulse =
      speed < 2 * kContactEventSpeed && constraint.least <= 0 ? normal.impulse : 0;
  if (!constraint.pair->hit.is_new(speed, fleet_.tick, fleet_.environment.tick_rate)) return;
  hits.push_back({fleet_.roster.id(a.car), fleet_.roster.id(b.car),
                  Position{} + a.origin + (a.centre + constraint.arm_a), normal.direction, speed,
                  std::clamp(speed_a, 0.0F, speed), speed * normal.effective_mass});
}

void PairSolver::kick(const PairBody& body, const BodyVelocity& velocity) {
  if (velocity.move == body.move && velocity.spin == body.spin && velocity.shift == Vec3{}) return;
  MotionCache& motion = fleet_.paired.motions[body.car];
  motion.kick = velocity.move - body.move;
  motion.kick_spin = velocity.spin - body.spin;
  motion.shift = velocity.shift * std::min(1.0F, kFastestParting * fleet_.environment.dt /
                                                     (length(velocity.shift) + 1e-9F));
  std::atomic_ref(fleet_.paired.kicked[body.car / kBlockCars])
      .fetch_or(lane_bit(Fleet::lane_of(body.car)), std::memory_order_relaxed);
}

void PairSolver::finish(Batch batch, PairScratch& scratch) {
  const std::span<const PairBody> bodies = contacts_.bodies();
  for (const std::uint32_t candidate : batch.candidates) {
    const PairConstraint& constraint = contacts_.constraint(candidate);
    constraint.pair->shift_impulse = constraint.shift_impulse * kShiftKept;
    if (constraint.normal.impulse == 0) continue;
    ++scratch.touching;
    report(constraint, scratch.hits);
  }
  for (const std::uint32_t index : batch.bodies) kick(bodies[index], velocities_[index]);
}

void PairSolver::solve(std::span<CarPair> pairs, std::vector<Contact>& hits) {
  make_room();
  contacts_.find(pairs);
  selector_.select(contacts_);
  batches_.sort(contacts_.bodies().size(), contacts_.candidates());
  velocities_.resize(std::max(velocities_.size(), contacts_.bodies().size()));
  workers_.for_each(batches_.count(), 1, [&](std::size_t index, std::size_t, int thread) {
    const Batch batch = batches_.batch(index);
    PairScratch& scratch = scratch_[thread];
    fastest([&] {
      start(batch);
      for (int iteration = 0; iteration < kPairIterations; ++iteration) iterate(batch);
      shift_apart(batch), shift_apart(batch);
      finish(batch, scratch);
    });
  });

  const auto earlier = static_cast<std::ptrdiff_t>(hits.size());
  fleet_.paired.touching = 0;
  for (PairScratch& scratch : scratch_) {
    fleet_.paired.touching += std::exchange(scratch.touching, 0);
    hits.insert(hits.end(), scratch.hits.begin(), scratch.hits.end());
    scratch.hits.clear();
  }
  std::ranges::sort(hits.begin() + earlier, hits.end(), {}, [](const Contact& hit) {
    return CarPair{hit.a.car.index, hit.b.car.index}.key();
  });
}

}  // namespace pileup::car
