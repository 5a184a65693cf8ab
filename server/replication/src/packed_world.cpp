#include "pileup/replication/packed_world.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <utility>

#include "pileup/physics/props.h"

namespace pileup::replication {
namespace {

constexpr double kPropCellMetres = 64;

std::uint64_t prop_cell(double metres) {
  return static_cast<std::uint64_t>(std::clamp(metres + kWorldLimit, 0.0, 2 * kWorldLimit) /
                                    kPropCellMetres);
}

/// Runs `pack` unless another thread has, and returns once it is done.
template <class Pack>
void pack_once(std::uint64_t& body_stamp, std::uint64_t now, const Pack& pack) {
  std::atomic_ref stamp(body_stamp);
  std::uint64_t seen = stamp.load(std::memory_order_acquire);
  if (seen < now && stamp.compare_exchange_strong(seen, now + 1, std::memory_order_acquire)) {
    pack();
    stamp.store(now, std::memory_order_release);
  }
  while (stamp.load(std::memory_order_acquire) != now) std::this_thread::yield();
}

}  // namespace

void PackedWorld::begin() {
  const World& world = game_.world();
  const game::TickEvents& events = game_.events();
  if (events.new_world) {
    packed_props_.clear();
    hits_.clear(), hit_ticks_.clear();
  }
  packed_cars_.note_events();
  tick_ = game_.tick();
  tick_rate_ = world.tick_rate();
  stamp_ += 2;

  const std::span<const CarId> all = cars().all();
  if (!all.empty() && all.back().index >= hits_.size())
    hits_.resize(all.back().index + std::size_t{1});
  hit_ticks_.resize(hits_.size());
  note_hits();
  note_props();
}

const PackedWorld::PackedProp* PackedWorld::prop(PropId id) {
  const Props& props = game_.world().props();
  if (!props.contains(id)) return nullptr;
  PackedProp& prop = packed_props_[id.index];
  pack_once(prop.stamp, stamp_, [&] {
    const PropState state = props.state(id);
    prop.generation = id.generation;
    prop.asleep = props.asleep(id);
    prop.motion = wire::pack(state.pose, state.velocity);
    prop.spin = state.spin;
  });
  return &prop;
}

void PackedWorld::note_hits() {
  const auto remembered = static_cast<std::uint64_t>(tick_rate_ / 20);
  for (const Contact& contact : game_.world().contacts()) {
    for (const CarId id : {contact.a.car, contact.b.car}) {
      if (!id || id.index >= hits_.size()) continue;
      if (tick_ >= hit_ticks_[id.index] + remembered || contact.speed > hits_[id.index].speed)
        hits_[id.index] = contact, hit_ticks_[id.index] = tick_;
    }
  }
}

void PackedWorld::note_props() {
  const Props& props = game_.world().props();
  const auto make_room = [&](PropId id) {
    if (id.index >= packed_props_.size()) packed_props_.resize(id.index + std::size_t{1});
  };
  if (!game_.events().props_added.empty()) {
    for (const game::AddedProp& added : game_.added_props()) {
      make_room(added.id);
      if (added.ball) packed_props_[added.id.index].ball_generation = added.id.generation;
    }
  }
  awake_.clear();
  const auto list = [&](PropId id, bool part) {
    const Position position = props.pose(id).position;
    awake_.push_back({prop_cell(position.x) << 32 | prop_cell(position.z), id, position, part});
  };
  for (const LoosePart& loose : game_.world().loose_parts()) {
    if (!props.contains(loose.prop)) continue;
    make_room(loose.prop);
    PackedProp& packed = packed_props_[loose.prop.index];
    if (std::exchange(packed.part_generation, loose.prop.generation) != loose.prop.generation)
      packed.origin = game_.origin_of(loose);
    list(loose.prop, true);
  }
  for (const PropId id : props.moved()) {
    if (!props.contains(id) || props.asleep(id)) continue;
    make_room(id);
    if (packed_props_[id.index].part_generation != id.generation) list(id, false);
  }
  std::ranges::sort(awake_, {}, &AwakeProp::cell);
}

void PackedWorld::awake_props(Position centre, float radius, bool parts,
                              std::vector<PropId>& found) const {
  found.clear();
  if (awake_.empty()) return;
  const std::uint64_t first_row = prop_cell(centre.z - radius);
  const std::uint64_t last_row = prop_cell(centre.z + radius);
  const std::uint64_t last_column = prop_cell(centre.x + radius);
  for (std::uint64_t column = prop_cell(centre.x - radius); column <= last_column; ++column) {
    auto prop = std::ranges::lower_bound(awake_, column << 32 | first_row, {}, &AwakeProp::cell);
    for (; prop != awake_.end() && prop->cell <= (column << 32 | last_row); ++prop) {
      if (length_squared(prop->position - centre) <= radius * radius && (parts || !prop->part))
        found.push_back(prop->id);
    }
  }
}

}  // namespace pileup::replication
