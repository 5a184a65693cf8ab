#include "car/pair_solver.h"

#include <atomic>

#include "pileup/physics/detail/fastest.h"

namespace pileup::soft {
namespace {

constexpr int kPairIterations = 4;
constexpr float kPairFriction = 0.25F;
constexpr std::size_t kKicksPerRun = 1024;

}  // namespace

void PairSolver::start() {
  const std::size_t room = std::bit_ceil(std::min<std::size_t>(fleet_.records.size(), 4096));
  paces_.reserve(room), braces_.reserve(room);
  paces_.clear(), braces_.clear();
  for (const PairBody& body : contacts_.bodies()) {
    if (body.braced)
      braces_.push_back(
          {static_cast<std::uint32_t>(paces_.size()), fleet_.records[body.car].brace});
    paces_.push_back({body.move, body.spin});
  }
  const std::span<Push* const> pushes = contacts_.pushes();
  for (std::size_t i = 0; i < pushes.size(); ++i) {
    // Other threads wrote them, here and there in memory.
    for (std::size_t at = 0; i + 8 < pushes.size() && at < sizeof(Push); at += 64)
      __builtin_prefetch(reinterpret_cast<const char*>(pushes[i + 8]) + at, 1);
    const Push* push = pushes[i];
    if (push->normal.impulse != 0) apply(*push, push->normal, push->normal.impulse);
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

void PairSolver::iterate() {
  // A car against a wall cannot give way. The wall's own push is left to the step.
  for (Brace& brace : braces_) {
    Vec3& move = paces_[brace.body].move;
    const float needed = std::max(0.0F, brace.move - dot(brace.normal, move));
    move += brace.normal * (needed - brace.move);
    brace.move = needed;
  }
  for (Push* each : contacts_.pushes()) {
    Push& push = *each;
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
  Block& block = fleet_.block_of(body.car);
  const unsigned lane = Fleet::lane_of(body.car);
  block.kick.set(lane, pace.move - body.move);
  block.kick_spin.set(lane, pace.spin - body.spin);
  std::atomic_ref(block.kicked).fetch_or(lane_bit(lane), std::memory_order_relaxed);
}

void PairSolver::solve(std::span<Pair> pairs, std::vector<Hit>& hits) {
  contacts_.find(pairs);
  start();
  fastest([&] {
    for (int iteration = 0; iteration < kPairIterations; ++iteration) iterate();
  });

  const std::span<const PairBody> bodies = contacts_.bodies();
  touching_ = 0;
  for (const Push* push : contacts_.pushes()) {
    if (push->normal.impulse == 0) continue;
    ++touching_;
    report(*push, hits);
    if (push->bearer == kNoCar) continue;
    for (const Push::Axis& axis : {push->normal, push->slide}) {
      const Vec3 twist = push->bearer == push->a ? axis.twist_a : -axis.twist_b;
      paces_[push->bearer].spin += bodies[push->bearer].rigid.spin_from(twist * axis.impulse);
    }
  }
  for (const Brace& brace : braces_) paces_[brace.body].move -= brace.normal * brace.move;
  workers_.for_each(bodies.size(), kKicksPerRun, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t i = begin; i < end; ++i) kick(bodies[i], paces_[i]);
  });
}

}  // namespace pileup::soft
