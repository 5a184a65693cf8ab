#include "rigid/work_budget.h"

#include <algorithm>
#include <utility>

namespace pileup::rigid {
namespace {

// The work of each thing. A pair or a joint is counted at both of its ends.
constexpr std::uint32_t kBodyWork = 5, kCarWork = 60, kColliderWork = 2, kJointEndWork = 5;
constexpr std::uint32_t kPairEndWork = 1, kTouchWork = 12;
/// A body that is faster than this, in m/s, has its contacts found afresh, which doubles its work.
constexpr float kShakingSpeed = 0.05F;

// Percentages of the budget. A heap grows only to the first, and is cut back to that once the whole
// passes the second. So a heap that is left alone keeps the same bodies, and can fall asleep.
constexpr std::uint32_t kHeapPercent = 80, kCutBackPercent = 90;
/// What frozen props may take from the costly islands when their turn comes.
constexpr std::uint32_t kTurnPercent = 40;
/// Turns come this often, in seconds, or with room to spare.
constexpr float kTurnInterval = 0.4F, kQuietTurnInterval = 0.1F;
/// A prop that has not shaken for this many seconds is the first to go, and is owed no turn.
constexpr float kCalmTime = 0.25F;

/// An island is costly if it takes more than one part in this many of the budget.
constexpr std::uint32_t kCostlyParts = 16;
/// Props this many metres from a car in a costly island give way to it, while any budget is left.
constexpr float kCarReach = 5;
constexpr std::size_t kMostCarsFavoured = 32;
/// Room is kept for this many pairs of bodies that thaw during a step.
constexpr std::uint32_t kMostNewPairs = 16'384;

bool is_shaking(const RigidBody& body) {
  return length_squared(body.velocity) + length_squared(body.spin * body.extent) >
         kShakingSpeed * kShakingSpeed;
}

}  // namespace

WorkBudget::Quota WorkBudget::quota(std::uint32_t percent) const {
  return {static_cast<std::uint32_t>(std::uint64_t{budget_} * percent / 100)};
}

bool WorkBudget::is_costly(const Account& account) const {
  return account.island_work > budget_ / kCostlyParts;
}

WorkBudget::Account& WorkBudget::account_of(const RigidBody& body) {
  Account& account = accounts_[body.index];
  if (account.prop != body.id.prop) account = {.prop = body.id.prop, .queued = account.queued};
  return account;
}

float WorkBudget::distance_squared_to_car(Position place) const {
  float least = 1e30F;
  for (const Position& car : cars_) least = std::min(least, length_squared(place - car));
  return least;
}

void WorkBudget::begin(RigidScene& scene, std::uint32_t budget) {
  budget_ = budget;
  if (budget == 0 && queue_.empty()) return;
  accounts_.resize(scene.bodies.size());
  if (budget == 0) {
    for (const std::uint32_t index : std::exchange(queue_, {})) {
      Account& account = account_of(scene.bodies[index]);
      account.queued = false;
      if (account.frozen && scene.props.contains(account.prop)) thaw(scene, scene.bodies[index]);
    }
    return;
  }
  for (auto* list : {&queue_, &driven_, &cheap_, &newcomers_, &jointed_, &walls_})
    make_room(*list, scene.bodies.size());
  make_room(costly_, scene.bodies.size());
  make_room(neighbours_, scene.colliders.size());
  make_room(cars_, kMostCarsFavoured);

  total_ = 0;
  sort_awake(scene);
  admit_awake(scene);
  if (std::exchange(short_of_pairs_, false) || !queue_.empty()) {
    scene.pairs.expect(scene.pairs.size() + std::min(budget / kTouchWork, kMostNewPairs));
    scene.pair_contacts.reserve(scene.pairs.capacity());
  }
  beside_costly_ = quota(kHeapPercent);
  elsewhere_ = quota(100);
  std::erase_if(scene.move_buffer, [&](std::uint32_t at) {
    Collider& collider = scene.colliders[at];
    if (collider.leaf == kNone) return false;
    const RigidBody& body = scene.bodies[collider.body];
    Account& account = account_of(body);
    if (!account.frozen || body.awake()) return false;
    collider.buffered = false;
    return account.unpaired = true;
  });
}

void WorkBudget::sort_awake(const RigidScene& scene) {
  driven_.clear(), cheap_.clear(), newcomers_.clear(), costly_.clear();
  for (const std::uint32_t index : scene.awake) {
    const RigidBody& body = scene.bodies[index];
    if (!body.is_dynamic()) continue;
    Account& account = account_of(body);
    const bool known = account.solved_before(scene.tick);
    if (!known) account.island_work = 0;
    account.calm_time = known && !is_shaking(body) ? account.calm_time + scene.dt : 0;
    if (body.id.car || (known && account.beside_car && !is_costly(account))) {
      driven_.push_back(index);
    } else if (is_costly(account)) {
      costly_.push_back({index, account.island_work, account.calm_time >= kCalmTime});
    } else {
      (known ? cheap_ : newcomers_).push_back(index);
    }
  }
}

void WorkBudget::admit_awake(RigidScene& scene) {
  const auto admit_all = [&](std::span<const std::uint32_t> bodies, Quota room) {
    for (const std::uint32_t index : bodies) {
      if (!decide(scene, index, room)) freeze(scene, scene.bodies[index]);
    }
  };
  admit_all(driven_, quota(100));
  admit_all(cheap_, quota(kCutBackPercent));
  admit_all(newcomers_, quota(100));

  bool cuts_back = report_.total > quota(kCutBackPercent).limit || !newcomers_.empty();
  const Quota share = quota(kTurnPercent);
  const bool quiet = report_.total < share.limit;
  if (!queue_.empty() && static_cast<float>(scene.tick - last_turn_) * scene.dt >=
                             (quiet ? kQuietTurnInterval : kTurnInterval)) {
    take_turns(scene, {std::min(total_ + share.limit, quota(100).limit)});
    cuts_back = true;
  }
  if (cuts_back && report_.total + total_ > quota(kHeapPercent).limit) {
    for (RankedBody& ranked : costly_)
      ranked.distance_squared = distance_squared_to_car(scene.bodies[ranked.body].centre);
    std::ranges::sort(costly_, {}, [](const RankedBody& ranked) {
      const bool far = ranked.distance_squared > kCarReach * kCarReach;
      return std::tuple(far, ranked.calm, ranked.island_work, ranked.distance_squared, ranked.body);
    });
  }
  Quota room = quota(report_.total > quota(kCutBackPercent).limit ? kHeapPercent : 100);
  for (const RankedBody& ranked : costly_) {
    if (decide(scene, ranked.body, room)) continue;
    RigidBody& body = scene.bodies[ranked.body];
    if (ranked.calm && !body.first_joint) {
      scene.props.note_change(body.id.prop.index);
      scene.put_to_sleep(ranked.body);
    } else {
      freeze(scene, body);
    }
  }
}

/// One that is too large for its turn goes to the back.
void WorkBudget::take_turns(RigidScene& scene, Quota quota) {
  last_turn_ = scene.tick;
  auto next = queue_.begin();
  for (; next != queue_.end() && total_ + budget_ / 64 < quota.limit && quota.wasted < budget_ / 4;
       ++next) {
    RigidBody& body = scene.bodies[*next];
    if (!scene.props.contains(body.id.prop) || !body.is_dynamic()) continue;
    Account& account = account_of(body);
    if (!account.frozen || account.decided == scene.tick) continue;
    account.island_work = 0;
    if (decide(scene, *next, quota)) scene.wake(*next);
  }
  std::rotate(queue_.begin(), next, queue_.end());
}

bool WorkBudget::admit(RigidScene& scene, std::uint32_t index) {
  RigidBody& body = scene.bodies[index];
  Account& account = account_of(body);
  if (!body.is_dynamic()) {
    const bool wall = account.decided == scene.tick;
    if (wall) scene.put_to_sleep(index);
    return !wall;
  }
  const bool reached = account.reached == scene.tick;
  if (account.decided != scene.tick) {
    if (!reached) account.island_work = 0;
    const bool remote =
        is_costly(account) && distance_squared_to_car(body.centre) > kCarReach * kCarReach;
    Quota none;
    const bool can_wait = !queue_.empty() && !account.shaken;
    decide(scene, index, !remote ? elsewhere_ : can_wait ? none : beside_costly_);
  }
  if (account.admitted) {
    if (account.frozen || account.unpaired) thaw(scene, body);
    return true;
  }
  // One that nothing has disturbed is owed no turn, or a large heap would never be done.
  if (!reached || account.shaken) freeze(scene, body);
  scene.put_to_sleep(index);
  body.motion = Motion::kKinematic;
  walls_.push_back(index);
  return false;
}

bool WorkBudget::decide(const RigidScene& scene, std::uint32_t index, Quota& quota) {
  Account& first = account_of(scene.bodies[index]);
  if (first.decided == scene.tick) return first.admitted;
  const bool has_car = gather_jointed(scene, index);
  if (!has_car && (total_ + kBodyWork > quota.limit || quota.wasted >= budget_ / 4)) return false;

  neighbours_.clear();
  std::uint32_t work = 0;
  bool shaking = false;
  for (const std::uint32_t member : jointed_) {
    work += accounts_[member].work = count_work(scene, scene.bodies[member]);
    shaking = shaking || is_shaking(scene.bodies[member]);
    if (has_car || total_ + work <= quota.limit) continue;
    // With little room left, the next will hardly fit either.
    const bool full = total_ + budget_ / 64 > quota.limit;
    quota.wasted += full ? budget_ / 32 : static_cast<std::uint32_t>(neighbours_.size());
    return false;
  }
  // However many cars there are, props keep half of the budget.
  total_ = has_car ? std::max(total_, std::min(total_ + work, budget_ / 2)) : total_ + work;
  for (const std::uint32_t member : jointed_) accounts_[member].admitted = true;
  const std::uint32_t island_work = std::max(first.island_work, work);
  for (const std::uint32_t neighbour : neighbours_) {
    Account& account = account_of(scene.bodies[neighbour]);
    const bool first_reach = std::exchange(account.reached, scene.tick) != scene.tick;
    if (first_reach) account.shaken = false;
    if (!scene.bodies[neighbour].awake())
      account.island_work = std::max(first_reach ? 0 : account.island_work, island_work);
    account.shaken = account.shaken || shaking;
  }
  return true;
}

/// Lists the body and all that joints tie to it, as not admitted. Returns whether one is a car.
bool WorkBudget::gather_jointed(const RigidScene& scene, std::uint32_t index) {
  jointed_.clear();
  bool has_car = false;
  const auto add = [&](std::uint32_t member) {
    const RigidBody& body = scene.bodies[member];
    if (!body.is_dynamic()) return;
    Account& account = account_of(body);
    if (std::exchange(account.decided, scene.tick) == scene.tick) return;
    account.admitted = false;
    has_car = has_car || body.id.car;
    jointed_.push_back(member);
  };
  add(index);
  for (std::size_t done = 0; done < jointed_.size();)
    scene.for_each_joint(jointed_[done++], [&](std::uint32_t, std::uint32_t other) { add(other); });
  return has_car;
}

/// Goes by the last contacts that were found, and takes new neighbours to touch.
std::uint32_t WorkBudget::count_work(const RigidScene& scene, const RigidBody& body) {
  const Account& account = accounts_[body.index];
  const bool fresh = !account.solved_before(scene.tick) && !body.id.car;
  std::uint32_t work = body.kind() == kCarKind ? kCarWork : kBodyWork, contact_work = 0;
  scene.for_each_collider(body.index, [&](std::uint32_t at) {
    const Collider& collider = scene.colliders[at];
    const StaticContacts& contacts = scene.static_contacts[at];
    contact_work += kColliderWork + 2 * kTouchWork * contacts.count;
    if (collider.leaf == kNone || !body.tangible()) return;
    const std::size_t before = neighbours_.size();
    if (account.unpaired || (fresh && collider.buffered)) {
      scene.moving_tree.overlap(collider.box, [&](std::uint32_t other) {
        if (scene.colliders[other].body == body.index) return;
        neighbours_.push_back(scene.colliders[other].body);
        contact_work += kPairEndWork + kTouchWork;
      });
      // Each new pair is first looked for among the others.
      const std::size_t count = std::min<std::size_t>(neighbours_.size() - before, 4096);
      work += static_cast<std::uint32_t>(count * count / 8);
      return;
    }
    for_each_end(scene.pairs, collider.first_pair, [&](std::uint32_t index, std::uint32_t side) {
      const ColliderPair& pair = scene.pairs[index];
      neighbours_.push_back(scene.colliders[pair.colliders[1 - side]].body);
      contact_work += kPairEndWork + (pair.touching || pair.updated == 0 ? kTouchWork : 0);
    });
  });
  scene.for_each_joint(body.index, [&](std::uint32_t, std::uint32_t) { work += kJointEndWork; });
  return work + (is_shaking(body) ? 2 : 1) * contact_work;
}

void WorkBudget::freeze(RigidScene& scene, RigidBody& body) {
  Account& account = accounts_[body.index];
  if (!std::exchange(account.queued, true)) queue_.push_back(body.index);
  if (!std::exchange(account.frozen, true) || is_shaking(body)) {
    account.frozen_at = body.centre;
    account.velocity = body.velocity, account.spin = body.spin;
    scene.props.note_change(body.id.prop.index);
  }
  body.refresh_rate = 0;
  scene.put_to_sleep(body.index);
}

void WorkBudget::thaw(RigidScene& scene, RigidBody& body) {
  Account& account = accounts_[body.index];
  if (std::exchange(account.frozen, false) && body.is_dynamic()) {
    // What the game has done to it meanwhile stands.
    if (body.centre == account.frozen_at && !is_shaking(body))
      body.velocity = account.velocity, body.spin = account.spin;
    body.refresh_rate = scene.refresh_rate_of(body);
    scene.wake(body.index);
  }
  if (!std::exchange(account.unpaired, false)) return;
  scene.for_each_collider(body.index, [&](std::uint32_t at) {
    // The step holds pointers to manifolds, so a pair that would move them waits a tick.
    const auto pair_up = [&](std::uint32_t other) {
      if (budget_ == 0 || scene.pairs.size() < scene.pairs.capacity())
        return scene.pair_up(at, other);
      account.unpaired = short_of_pairs_ = true;
    };
    scene.moving_tree.overlap(scene.moving_tree.box(scene.colliders[at].leaf), pair_up);
  });
}

void WorkBudget::end(RigidScene& scene, std::span<const Island> islands) {
  report_ = {};
  if (budget_ == 0) return;
  cars_.clear();
  for (const Island& island : islands) note_island(scene, island);
  std::erase_if(queue_, [&](std::uint32_t index) {
    Account& account = accounts_[index];
    account.queued = account.frozen && scene.props.contains(account.prop);
    return !account.queued;
  });
  report_.total = total_;
  report_.frozen = static_cast<std::uint32_t>(queue_.size());
  if (!queue_.empty()) report_.first_frozen = accounts_[queue_.front()].prop;
  for (const std::uint32_t index : walls_) {
    scene.bodies[index].motion = Motion::kMoving;
    report_.frozen += accounts_[index].queued ? 0 : 1;
    if (!report_.first_frozen) report_.first_frozen = accounts_[index].prop;
  }
  walls_.clear();
}

void WorkBudget::note_island(const RigidScene& scene, const Island& island) {
  CostlyIsland cost{.bodies = static_cast<std::uint32_t>(island.bodies.size())};
  const Position origin = scene.bodies[island.bodies.front()].centre;
  Vec3 offsets;
  bool has_car = false;
  for (const std::uint32_t index : island.bodies) {
    const RigidBody& body = scene.bodies[index];
    cost.work += accounts_[index].work;
    offsets += body.centre - origin;
    has_car = has_car || body.id.car;
    if (!cost.prop) cost.prop = body.id.prop;
  }
  cost.centre = origin + offsets / static_cast<float>(cost.bodies);
  for (const std::uint32_t index : island.bodies) {
    Account& account = accounts_[index];
    account.solved = scene.tick;
    account.island_work = cost.work;
    account.beside_car = has_car;
    if (!account.prop && cost.prop && is_costly(account) && cars_.size() < kMostCarsFavoured)
      cars_.push_back(scene.bodies[index].centre);
  }
  for (CostlyIsland& ranked : report_.costliest) {
    if (cost.work > ranked.work) std::swap(cost, ranked);
  }
}

}  // namespace pileup::rigid
