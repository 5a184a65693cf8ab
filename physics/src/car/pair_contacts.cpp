#include "car/pair_contacts.h"

#include "pileup/physics/detail/fastest.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::car {
namespace {

/// Each is about a twentieth of a millisecond of work.
constexpr std::size_t kPairsPerCheck = 1024, kBodiesPerRun = 256, kBatchesPerRun = 256;
constexpr std::size_t kFetchAhead = 8;

/// Cars nearer than this, in metres, get a contact, in case a third one pushes them together.
constexpr float kPairMargin = 0.03F;
/// A car is on top of another when the normal is within this cosine of its up.
constexpr float kOnTopCosine = kRollingCosine;

}  // namespace

PILEUP_LANEWISE void PairContacts::collide(std::span<PairCandidate> some) const {
  BodyIndices of_a, of_b;
  for (std::size_t lane = 0; lane < kBatchLanes; ++lane) {
    const PairCandidate& candidate = some[std::min(lane, some.size() - 1)];
    of_a[lane] = candidate.a, of_b[lane] = candidate.b;
  }
  const BodyLanes a(bodies(), of_a), b(bodies(), of_b);
  const auto [origin_a, reach_a] = a[&PairBody::origin];
  const auto [origin_b, reach_b] = b[&PairBody::origin];
  const BoxLanes hull_a = a.hull(Vec3x8{}), hull_b = b.hull(origin_b - origin_a);
  const auto [normal, gap, end_gap] =
      swept_separation(hull_a, hull_b, a[&PairBody::move].vector - b[&PairBody::move].vector);

  // Under a car are its wheels.
  const Float8 wheels = (dot8(normal, hull_a.up) > kOnTopCosine ? reach_a : Float8{}) +
                        (dot8(normal, hull_b.up) < -kOnTopCosine ? reach_b : Float8{});
  const Float8 turning = a[&PairBody::spin].tag + b[&PairBody::spin].tag;
  const Mask8 touching = lane_min(gap, end_gap) - wheels <= kPairMargin + turning;
  const Float8 closing = lane_max(gap - end_gap + turning, Float8{});
  const std::array<simd::Float4, kBatchLanes> normals = by_lane(normal, gap);
  for (std::size_t lane = 0; lane < some.size(); ++lane) {
    PairCandidate& candidate = some[lane];
    candidate.normal = normals[lane];
    candidate.end_gap = end_gap[lane], candidate.closing = closing[lane];
    candidate.touching = touching[lane] != 0, candidate.stacked = wheels[lane] > 0;
    candidate.pair->gap = gap[lane] - wheels[lane];
    if (!candidate.touching) candidate.pair->forget_impulses();
  }
}

void PairContacts::find(std::span<CarPair> pairs) {
  make_room();
  const auto each = [&](std::size_t count, std::size_t grain, const auto& work) {
    workers_.for_each(count, grain, [&](std::size_t begin, std::size_t end, int) {
      fastest([&] {
        for (std::size_t i = begin; i < end; ++i) work(i);
      });
    });
  };
  each(pairs.size(), kPairsPerCheck, [&](std::size_t i) {
    if (i + kFetchAhead < pairs.size()) {
      for (const std::uint32_t car : {pairs[i + kFetchAhead].a, pairs[i + kFetchAhead].b})
        __builtin_prefetch(&fleet_.paired.motions[car]), __builtin_prefetch(&fleet_.colliders[car]);
    }
    CarPair& pair = pairs[i];
    pair.close = may_touch(pair);
    if (!pair.close) pair.forget_impulses();
  });

  cars_.clear(), candidates_.clear();
  for (CarPair& pair : pairs) {
    if (pair.close) candidates_.push_back({&pair, body_index(pair.a), body_index(pair.b)});
  }
  bodies_.resize(std::max(bodies_.size(), cars_.size()));
  each(cars_.size(), kBodiesPerRun, [&](std::size_t i) {
    if (i + kFetchAhead < cars_.size()) {
      prefetch_whole(fleet_.paired.motions[cars_[i + kFetchAhead]]);
      prefetch_whole(fleet_.colliders[cars_[i + kFetchAhead]]);
    }
    bodies_[i] = body_of(cars_[i]);
  });
  each((candidates_.size() + kBatchLanes - 1) / kBatchLanes, kBatchesPerRun, [&](std::size_t i) {
    const std::span rest = candidates().subspan(i * kBatchLanes);
    collide(rest.first(std::min(rest.size(), kBatchLanes)));
  });
}

void PairContacts::make_room() {
  if (body_indices_.size() >= fleet_.records.size()) return;
  body_indices_.resize(fleet_.records.size());
  const std::size_t room = fleet_.room();
  cars_.reserve(room), bodies_.reserve(room);
  candidates_.reserve(kPairsPerCar * room);
}

std::uint32_t PairContacts::body_index(std::uint32_t car) {
  std::uint32_t& index = body_indices_[car];
  if (index < cars_.size() && cars_[index] == car) return index;
  index = static_cast<std::uint32_t>(cars_.size());
  cars_.push_back(car);
  return index;
}

PairBody PairContacts::body_of(std::uint32_t car) const {
  const MotionCache& motion = fleet_.paired.motions[car];
  const CarCollider& collider = fleet_.colliders[car];
  const CarParameters& params = fleet_.parameters_of(car);
  const CarFrame axes = motion.axes();
  const Vec3 spin = motion.spin(collider.wheelbase, collider.half_track);
  using simd::tagged;
  return {tagged(motion.origin, params.wheel.reach),
          tagged(motion.centre),
          tagged(motion.centre + axes.to_world(collider.middle)),
          tagged(collider.half),
          tagged(motion.up),
          tagged(motion.forward),
          1 / (tagged(collider.moments, 1) * params.mass),
          tagged(motion.move, params.limits.breaks ? 1 : 0),
          tagged(spin, length(spin) * collider.radius)};
}

bool PairContacts::may_touch(CarPair& pair) const {
  const MotionCache &at_a = fleet_.paired.motions[pair.a], &at_b = fleet_.paired.motions[pair.b];
  const float travel = at_a.travel + at_b.travel;
  pair.gap -= travel;
  if (pair.gap > travel + kPairMargin) return false;

  const CarCollider &a = fleet_.colliders[pair.a], &b = fleet_.colliders[pair.b];
  if (a.ghost || b.ghost || !collides(a.filter, b.filter)) return false;
  const Vec3 apart = (at_a.origin - at_b.origin) + (at_a.centre - at_b.centre);
  pair.gap = length(apart) - a.radius - b.radius;
  return pair.gap < kPairMargin || pair.gap < length(at_a.move - at_b.move) + kPairMargin;
}

}  // namespace pileup::car
