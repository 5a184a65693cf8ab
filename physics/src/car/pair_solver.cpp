#include "car/pair_solver.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "pileup/physics/detail/counting_sort.h"
#include "pileup/physics/detail/fastest.h"

namespace pileup::car {
namespace {

constexpr int kPairIterations = 4, kShiftIterations = 2;
/// Room is made for this many PairConstraints on each thread, if there are the cars for them.
constexpr std::size_t kConstraintsExpected = 2048;

}  // namespace

void PairSolver::make_room() {
  const std::size_t room = fleet_.room();
  if (velocities_.capacity() >= room) return;
  velocities_.reserve(room), free_rounds_.reserve(room);
  batches_.reserve(room);
  for (PairScratch& scratch : scratch_) {
    scratch.constraints.reserve(std::min(4 * room, kConstraintsExpected));
    scratch.rounds.reserve(kPairsPerCar * room), scratch.ordered.reserve(kPairsPerCar * room);
    scratch.round_starts.reserve(4 * room);
    scratch.hits.reserve(4 * room);
  }
}

/// Sorts the contacts into rounds, in each of which no car has two. Each car's stay in their order,
/// so a round solved across lanes gives what one contact after another would.
void PairSolver::order(Batch batch, PairScratch& scratch) {
  const std::span<const PairCandidate> candidates = contacts_.candidates();
  std::uint32_t rounds = 0;
  scratch.rounds.clear();
  for (const std::uint32_t index : batch.candidates) {
    std::uint32_t &of_a = free_rounds_[candidates[index].a],
                  &of_b = free_rounds_[candidates[index].b];
    scratch.rounds.push_back(std::max(of_a, of_b));
    of_a = of_b = scratch.rounds.back() + 1;
    rounds = std::max(rounds, of_a);
  }
  scratch.ordered.resize(batch.candidates.size());
  counting_sort(
      batch.candidates.size(), rounds, scratch.round_starts,
      [&](std::size_t i) { return scratch.rounds[i]; },
      [&](std::uint32_t i, std::uint32_t at) {
        scratch.ordered[at] = &candidates[batch.candidates[i]];
      });
}

PILEUP_LANEWISE void PairSolver::solve(Batch batch, PairScratch& scratch) {
  const PairBody* bodies = contacts_.bodies();
  PairVelocity* velocities = velocities_.data();
  for (const std::uint32_t body : batch.bodies) {
    velocities[body] = {bodies[body].move, bodies[body].spin, simd::Float4{}};
    free_rounds_[body] = 0;
  }
  order(batch, scratch);
  std::size_t count = 0;
  for (std::size_t round = 1; round < scratch.round_starts.size(); ++round) {
    const std::size_t end = scratch.round_starts[round];
    for (std::size_t first = scratch.round_starts[round - 1]; first < end; first += kBatchLanes) {
      PairConstraints::Candidates some;
      for (std::size_t lane = 0; lane < kBatchLanes; ++lane)
        some[lane] = scratch.ordered[std::min(first + lane, end - 1)];
      if (count == scratch.constraints.size()) scratch.constraints.emplace_back();
      scratch.constraints[count++].set(fleet_, bodies, some, std::min(end - first, kBatchLanes));
    }
  }

  const std::span constraints(scratch.constraints.data(), count);
  for (const PairConstraints& some : constraints) some.warm_start(velocities);
  for (int iteration = 0; iteration < kPairIterations; ++iteration) {
    for (PairConstraints& some : constraints) some.iterate(velocities);
  }
  for (int iteration = 0; iteration < kShiftIterations; ++iteration) {
    for (PairConstraints& some : constraints) some.shift_apart(velocities);
  }
  for (const PairConstraints& some : constraints)
    scratch.touching += some.finish(fleet_, bodies, scratch.hits);
  for (const std::uint32_t body : batch.bodies) {
    if (free_rounds_[body] != 0) kick(body);
  }
}

void PairSolver::kick(std::uint32_t body) {
  const PairVelocity& velocity = velocities_[body];
  const Vec3 move = simd::untagged(velocity.move - contacts_.bodies()[body].move),
             spin = simd::untagged(velocity.spin - contacts_.bodies()[body].spin),
             shift = simd::untagged(velocity.shift);
  if (move == Vec3{} && spin == Vec3{} && shift == Vec3{}) return;
  const std::uint32_t car = contacts_.cars()[body];
  MotionCache& motion = fleet_.paired.motions[car];
  motion.kick = move, motion.kick_spin = spin;
  motion.shift =
      shift * std::min(1.0F, kFastestParting * fleet_.environment.dt / (length(shift) + 1e-9F));
  std::atomic_ref(fleet_.paired.kicked[car / kBlockCars])
      .fetch_or(lane_bit(Fleet::lane_of(car)), std::memory_order_relaxed);
}

void PairSolver::solve(std::span<CarPair> pairs, std::vector<Contact>& hits) {
  make_room();
  contacts_.find(pairs);
  selector_.select(contacts_);
  const std::size_t bodies = contacts_.cars().size();
  batches_.sort(bodies, contacts_.candidates());
  velocities_.resize(std::max(velocities_.size(), bodies));
  free_rounds_.resize(velocities_.size());
  workers_.for_each(batches_.count(), 1, [&](std::size_t index, std::size_t, int thread) {
    fastest([&] { solve(batches_.batch(index), scratch_[thread]); });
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
