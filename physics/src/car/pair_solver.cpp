#include "car/pair_solver.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "pileup/physics/detail/fastest.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::soft {
namespace {

constexpr int kPairIterations = 4;
constexpr float kPairFriction = 0.25F;

}  // namespace

void PairSolver::make_room() {
  const std::size_t room = fleet_.room();
  if (paces_.capacity() >= room) return;
  paces_.reserve(room);
  islands_.reserve(room);
  for (Desk& desk : desks_) desk.braces.reserve(room), desk.hits.reserve(4 * room);
}

void PairSolver::start(Batch batch, Desk& desk) {
  // Other threads may have written them.
  for (const std::uint32_t meeting : batch.meetings) prefetch_whole(contacts_.push(meeting));
  desk.braces.clear();
  for (const std::uint32_t index : batch.bodies) {
    const PairBody& body = contacts_.bodies()[index];
    if (body.braced) desk.braces.push_back({index, fleet_.records[body.car].brace});
    paces_[index] = {body.move, body.spin};
  }
  for (const std::uint32_t meeting : batch.meetings) {
    const Push& push = contacts_.push(meeting);
    if (push.normal.impulse != 0) apply(push, push.normal, push.normal.impulse);
  }
}

inline void PairSolver::apply(const Push& push, const Push::Axis& axis, float impulse) {
  Pace &a = paces_[push.a], &b = paces_[push.b];
  a.move += axis.direction * (impulse * push.lightness_a);
  a.spin += axis.spin_a * impulse;
  b.move -= axis.direction * (impulse * push.lightness_b);
  b.spin -= axis.spin_b * impulse;
}

inline float PairSolver::parting_along(const Push& push, const Push::Axis& axis) const {
  const Pace &a = paces_[push.a], &b = paces_[push.b];
  return dot(axis.direction, a.move - b.move) + dot(axis.twist_a, a.spin) -
         dot(axis.twist_b, b.spin);
}

void PairSolver::iterate(Batch batch, Desk& desk) {
  // A car against a wall cannot give way. The wall's own push is left to the step.
  for (Brace& brace : desk.braces) {
    Vec3& move = paces_[brace.body].move;
    const float needed = std::max(0.0F, brace.move - dot(brace.normal, move));
    move += brace.normal * (needed - brace.move);
    brace.move = needed;
  }
  for (const std::uint32_t meeting : batch.meetings) {
    Push& push = contacts_.push(meeting);
    Push::Axis &normal = push.normal, &slide = push.slide;
    const float impulse =
        std::max(0.0F, normal.impulse + (push.least - parting_along(push, normal)) * normal.mass);
    if (impulse == 0 && normal.impulse == 0) continue;
    apply(push, normal, impulse - normal.impulse);
    normal.impulse = impulse;
    const float rub = std::clamp(slide.impulse - parting_along(push, slide) * slide.mass,
                                 -kPairFriction * impulse, kPairFriction * impulse);
    apply(push, slide, rub - slide.impulse);
    slide.impulse = rub;
  }
}

void PairSolver::report(const Push& push, std::vector<Hit>& hits) {
  const PairBody &a = contacts_.bodies()[push.a], &b = contacts_.bodies()[push.b];
  const Push::Axis& normal = push.normal;
  const auto rate = static_cast<float>(fleet_.tick_rate);
  const float speed_a = -(dot(normal.direction, a.move) + dot(normal.twist_a, a.spin)) * rate;
  const float speed =
      speed_a + (dot(normal.direction, b.move) + dot(normal.twist_b, b.spin)) * rate;
  // Only a steady push is a good guess at the next one.
  push.pair->impulse =
      speed < 2 * kContactEventSpeed && push.least * rate <= kFastestParting ? normal.impulse : 0;
  if (!push.pair->hit.is_new(speed, fleet_.tick, fleet_.tick_rate)) return;
  hits.push_back(
      {{fleet_.id(a.car), fleet_.id(b.car), Position{} + a.origin + (a.centre + push.arm_a),
        normal.direction, speed, std::clamp(speed_a, 0.0F, speed), speed * normal.mass}});
}

void PairSolver::kick(const PairBody& body, const Pace& pace) {
  if (pace.move == body.move && pace.spin == body.spin) return;
  Stance& stance = fleet_.stances[body.car];
  stance.kick = pace.move - body.move;
  stance.kick_spin = pace.spin - body.spin;
  std::atomic_ref(fleet_.kicked[body.car / kBlockCars])
      .fetch_or(lane_bit(Fleet::lane_of(body.car)), std::memory_order_relaxed);
}

void PairSolver::finish(Batch batch, Desk& desk) {
  const std::span<const PairBody> bodies = contacts_.bodies();
  for (const std::uint32_t meeting : batch.meetings) {
    const Push& push = contacts_.push(meeting);
    if (push.normal.impulse == 0) continue;
    ++desk.touching;
    report(push, desk.hits);
    if (push.bearer == kNoCar) continue;
    for (const Push::Axis& axis : {push.normal, push.slide}) {
      const Vec3 twist = push.bearer == push.a ? axis.twist_a : -axis.twist_b;
      paces_[push.bearer].spin += bodies[push.bearer].rigid.spin_from(twist * axis.impulse);
    }
  }
  for (const Brace& brace : desk.braces) paces_[brace.body].move -= brace.normal * brace.move;
  for (const std::uint32_t index : batch.bodies) kick(bodies[index], paces_[index]);
}

void PairSolver::solve(std::span<Pair> pairs, std::vector<Hit>& hits) {
  make_room();
  contacts_.find(pairs);
  islands_.sort(contacts_.bodies().size(), contacts_.meetings());
  paces_.resize(std::max(paces_.size(), contacts_.bodies().size()));
  workers_.for_each(islands_.batches(), 1, [&](std::size_t index, std::size_t, int thread) {
    const Batch batch = islands_.batch(index);
    Desk& desk = desks_[thread];
    fastest([&] {
      start(batch, desk);
      for (int iteration = 0; iteration < kPairIterations; ++iteration) iterate(batch, desk);
      finish(batch, desk);
    });
  });

  const auto earlier = static_cast<std::ptrdiff_t>(hits.size());
  touching_ = 0;
  for (Desk& desk : desks_) {
    touching_ += std::exchange(desk.touching, 0);
    hits.insert(hits.end(), desk.hits.begin(), desk.hits.end());
    desk.hits.clear();
  }
  std::ranges::sort(hits.begin() + earlier, hits.end(), {}, [](const Hit& hit) {
    return Pair{hit.contact.a.car.index, hit.contact.b.car.index}.key();
  });
}

}  // namespace pileup::soft
