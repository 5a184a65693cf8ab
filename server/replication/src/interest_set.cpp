#include "pileup/replication/interest_set.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pileup::replication {
namespace {

using wire::BodyKind;

/// The search for what has come into view runs this often, and looks far enough past the edge that
/// little can cross it in between. Bodies leave farther out still, so that none flickers.
constexpr int kSurveysPerSecond = 2;
constexpr float kEnterScale = 1.1F;
constexpr float kLeaveScale = 1.2F;
constexpr float kJumpMetres = 60;
/// The slots past these are kept for cars that come close, and for those being emptied.
constexpr std::size_t kMostFarCars = 800;
constexpr std::size_t kFarSlots = wire::kSlots - 8 * kNearCars;

/// Props within this many metres are looked for in every snapshot, and sent at full precision.
constexpr float kNearPropRadius = 60;
/// A loose part is sent as often and as finely as other props are, at this share of their distance.
constexpr float kPartShare = 0.25F;

/// A little over the two a second that are promised, so that a full snapshot can put one off.
constexpr float kSlowestUpdateHz = 2.2F;
/// A client that predicts carries far cars forward, so they have to be fresher. The cars in its
/// view share this many updates a second, which in a large field adds nothing.
constexpr float kPredictedUpdatesPerS = 300;
/// The wait of what is new to the view or has just stopped being near: ahead of most.
constexpr std::uint16_t kUrgent = 1;

// Guesses, to share out a budget before anything is encoded.
constexpr float kHeaderBytes = 16, kOwnCarBytes = 90, kNearCarBytes = 7, kSmallestEntryBytes = 4;

/// A wreck's traits are as large as ten cars' motion. When not all that is due fits, only this many
/// near cars, and this many far ones, bring their new damage.
constexpr std::size_t kNearWrecks = 1, kFarWrecks = 2;

/// Marks a prop's slot in a list that has cars' too.
constexpr std::uint32_t kPropMark = 1 << 16;

}  // namespace

/// The making of one snapshot.
class InterestSet::SnapshotBuilder {
 public:
  SnapshotBuilder(InterestSet& view, PackedWorld& packed, const SnapshotRequest& request,
                  SnapshotScratch& scratch)
      : view_(view),
        packed_(packed),
        request_(request),
        scratch_(scratch),
        cars_(packed.packed_cars()),
        baselines_(view.encoder_.baselines()),
        now_(static_cast<std::uint16_t>(packed.tick())) {}

  std::string_view run() {
    place_own_car();
    write_hints();
    if (packed_.tick() >= view_.next_survey_ ||
        distance(centre_, view_.surveyed_at_) > kJumpMetres) {
      survey();
    } else {
      admit_props(kNearPropRadius);
    }
    choose_near_cars();
    choose_far_cars_and_props();

    wire::SnapshotPlan plan{request_.header};
    std::optional<wire::OwnCar> own;
    if (request_.predicts && own_) {
      plan.own =
          &own.emplace(packed_.cars().state(request_.own), packed_.cars().controls(request_.own));
    }
    view_.cars_.list_gone(view_.encoder_, scratch_.cars_gone);
    view_.props_.list_gone(view_.encoder_, scratch_.props_gone);
    plan.spins = request_.predicts;
    plan.damage = request_.damage;
    plan.cars_gone = scratch_.cars_gone;
    plan.props_gone = scratch_.props_gone;
    plan.near_cars = scratch_.near_cars;
    plan.props = scratch_.props;
    plan.impacts = scratch_.impacts;
    plan.far_cars = scratch_.far_cars;
    plan.budget = request_.budget;
    const std::string_view message = view_.encoder_.encode(plan, scratch_.buffer);
    note_sent();
    return message;
  }

 private:
  void place_own_car() {
    own_ = cars_.find(request_.own);
    const PackedCars::Car* focus = request_.followed ? cars_.find(request_.followed) : own_;
    focus_ = focus ? focus->packed.motion : wire::pack(Pose{request_.place, {}}, {});
    centre_ = wire::position_of(focus_);
    focus_velocity_ = wire::velocity_of(focus_);

    const CarId before = view_.cars_.id(wire::kOwnSlot);
    if (!own_) {
      if (before) view_.cars_.drop(wire::kOwnSlot);
      return;
    }
    if (before != request_.own || own_->version != view_.own_traits_) ++view_.own_version_;
    if (before != request_.own) view_.cars_.put(wire::kOwnSlot, request_.own);
    view_.own_traits_ = own_->version;
  }

  /// Of the cars, only those that were near are likely to be looked up.
  void write_hints() {
    scratch_.car_hints.resize(std::max(scratch_.car_hints.size(), cars_.indices()));
    scratch_.prop_hints.resize(std::max(scratch_.prop_hints.size(), packed_.prop_indices()));
    view_.props_.write_hints(scratch_.prop_hints);
    for (const std::uint16_t slot : view_.near_slots_) {
      if (const CarId id = view_.cars_.id(slot)) scratch_.car_hints[id.index] = slot;
    }
  }

  /// For a body that is not in the table.
  template <class Id>
  std::optional<std::uint16_t> admit(SlotTable<Id>& table, std::vector<std::uint16_t>& hints, Id id,
                                     std::size_t limit) const {
    const std::optional<std::uint16_t> slot = table.add(id, limit);
    if (slot) {
      hints[id.index] = *slot;
      table.timing(*slot) = {static_cast<std::uint16_t>(now_ - 1), kUrgent};
    }
    return slot;
  }

  std::span<CarMap::NearCar> cars_within(float radius) {
    return cars_.map().near(focus_.position, radius, scratch_.found_cars);
  }

  /// Brings into view what is within reach. In a crowd the reach shrinks, to keep the closest.
  void survey() {
    float& radius = view_.car_radius_;
    radius = std::min(kViewRadius, radius * 1.05F + 1);
    std::span<CarMap::NearCar> found = cars_within(radius * kEnterScale);
    while (found.size() > kMostFarCars && radius > 1) {
      radius *= 0.97F * std::sqrt(kMostFarCars / static_cast<float>(found.size()));
      found = cars_within(radius * kEnterScale);
    }
    view_.cars_.write_hints(scratch_.car_hints);
    for (const CarMap::NearCar& car : found) {
      const CarId id = cars_.id(car.index);
      if (!view_.cars_.find(id, scratch_.car_hints))
        admit(view_.cars_, scratch_.car_hints, id, kFarSlots);
    }
    admit_props(kNearPropRadius);
    admit_props(kViewRadius * kEnterScale);
    view_.surveyed_at_ = centre_;
    view_.next_survey_ =
        packed_.tick() + static_cast<std::uint64_t>(packed_.tick_rate() / kSurveysPerSecond);
  }

  void admit_props(float radius) {
    const std::size_t limit = radius > kNearPropRadius ? wire::kSlots / 2 : wire::kSlots;
    packed_.awake_props(centre_, radius, request_.damage, scratch_.found_props);
    for (const PropId id : scratch_.found_props) {
      if (!view_.props_.find(id, scratch_.prop_hints))
        admit(view_.props_, scratch_.prop_hints, id, limit);
    }
  }

  /// From the focus, in metres.
  Vec3 offset_to(const wire::PackedMotion& motion) const {
    const auto part = [&](std::size_t axis) {
      return static_cast<float>(motion.position[axis] - focus_.position[axis]);
    };
    return Vec3{part(0), part(1), part(2)} / wire::kPositionsPerMetre;
  }

  /// The kNearCars closest, and the viewer's own.
  std::span<const CarMap::NearCar> find_closest() {
    constexpr auto kDistance = &CarMap::NearCar::distance_squared;
    float& radius = view_.near_radius_;
    const std::size_t wanted = kNearCars + (own_ ? 1 : 0);
    std::span<CarMap::NearCar> found = cars_within(radius);
    while (found.size() < wanted && radius < kViewRadius) {
      radius = std::min(kViewRadius, radius * 1.25F + 2);
      found = cars_within(radius);
    }
    if (found.size() < wanted) return found;
    // The search is tuned to find few to spare, so dropping the farthest one by one is quickest.
    if (found.size() > wanted + 6) {
      std::ranges::nth_element(found, found.begin() + static_cast<std::ptrdiff_t>(wanted), {},
                               kDistance);
      found = found.first(wanted);
    }
    const auto farthest = [&] { return std::ranges::max_element(found, {}, kDistance); };
    for (; found.size() > wanted; found = found.first(found.size() - 1)) *farthest() = found.back();
    radius = std::min(kViewRadius, std::sqrt(farthest()->distance_squared) * 1.02F + 1);
    return found;
  }

  /// Fills the entry in place: copying one that was only just written would stall.
  wire::CarEntry& add_entry(std::vector<wire::CarEntry>& list, std::uint16_t slot, CarId id,
                            const PackedCars::Car& car) const {
    wire::CarEntry& entry = list.emplace_back();
    entry.slot = slot;
    entry.version = car.version;
    entry.car = &car.packed;
    entry.traits = &cars_.traits(id);
    return entry;
  }

  wire::CarEntry& add_near_car(std::uint16_t slot) {
    const CarId id = view_.cars_.id(slot);
    wire::CarEntry& entry = add_entry(scratch_.near_cars, slot, id, *cars_.find(id));
    view_.cars_.timing(slot).wait =
        SlotTable<CarId>::Timing::kNever;  // Keeps it out of the far list.
    if (request_.impacts) add_impact(id);
    return entry;
  }

  void choose_near_cars() {
    scratch_.near_cars.clear();
    scratch_.impacts.clear();
    std::array<std::uint64_t, wire::kSlots / 64> chosen{};  // Sorts the slots with no branches.
    std::size_t count = 0;
    for (const CarMap::NearCar& close : find_closest()) {
      cars_.prefetch(close.index);
      const CarId id = cars_.id(close.index);
      if (id == request_.own || count == kNearCars) continue;
      std::optional<std::uint16_t> slot = view_.cars_.find(id, scratch_.car_hints);
      if (!slot) slot = view_.cars_.search(id);
      if (!slot) slot = admit(view_.cars_, scratch_.car_hints, id, wire::kSlots);
      if (!slot) continue;
      chosen[*slot / 64] |= std::uint64_t{1} << *slot % 64;
      view_.near_slots_[count++] = *slot;
    }
    if (own_) add_near_car(wire::kOwnSlot).version = view_.own_version_;
    for (std::size_t word = 0; word * 64 < view_.cars_.size(); ++word) {
      for (std::uint64_t bits = chosen[word]; bits != 0; bits &= bits - 1)
        add_near_car(static_cast<std::uint16_t>(word * 64 + std::countr_zero(bits)));
    }
  }

  void add_impact(CarId id) {
    const Contact* hit = packed_.impact_after(id, view_.last_tick_);
    if (!hit || view_.last_tick_ == 0) return;
    const auto same = [&](const Contact& other) { return other.a == hit->a && other.b == hit->b; };
    if (std::ranges::none_of(scratch_.impacts, same)) scratch_.impacts.push_back(*hit);
  }

  /// Of the bodies that would be overdue by the next snapshot, takes as many of the most overdue as
  /// should fit.
  void choose_far_cars_and_props() {
    std::vector<DueBody>& room_for_all = scratch_.due;
    room_for_all.resize(
        std::max(room_for_all.size(), std::size_t{view_.cars_.size()} + view_.props_.size()));
    const auto next = static_cast<std::uint16_t>(now_ + request_.header.interval);
    const auto waited = [&](auto timing) { return static_cast<std::uint16_t>(next - timing.sent); };
    DueBody* end = room_for_all.data();
    view_.cars_.for_each_due(next, [&](std::uint32_t slot) { end++->index = slot; });
    view_.props_.for_each_due(next, [&](std::uint32_t slot) { end++->index = slot | kPropMark; });
    std::span<DueBody> due(room_for_all.data(), end);

    const float room = static_cast<float>(request_.budget) - kHeaderBytes -
                       (request_.predicts ? kOwnCarBytes : 0) -
                       kNearCarBytes * static_cast<float>(scratch_.near_cars.size());
    const auto fit = static_cast<std::size_t>(std::max(1.0F, room / view_.entry_bytes_));
    const bool crowded = due.size() > fit;
    if (crowded) {
      const auto rank = [&](auto timing) {
        return static_cast<float>(waited(timing)) / timing.wait;
      };
      for (DueBody& body : due) {
        const auto slot = static_cast<std::uint16_t>(body.index);
        body.rank = body.index & kPropMark ? rank(view_.props_.timing(slot))
                                           : rank(view_.cars_.timing(slot));
      }
      const auto last = due.begin() + static_cast<std::ptrdiff_t>(fit);
      std::ranges::nth_element(due, last, std::greater{}, &DueBody::rank);
      due = due.first(fit);
      std::ranges::sort(due, {}, &DueBody::index);
    }
    if (request_.predicts && own_) shared_hz_ = kPredictedUpdatesPerS / view_.cars_.size();
    scratch_.far_cars.clear();
    scratch_.props.clear();
    for (const DueBody& body : due) {
      if (body.index & kPropMark) break;
      const auto slot = static_cast<std::uint16_t>(body.index);
      baselines_.prefetch(BodyKind::kCar, slot);
      cars_.prefetch(view_.cars_.id(slot).index);
    }
    for (const DueBody& body : due) {
      const auto slot = static_cast<std::uint16_t>(body.index);
      if (body.index & kPropMark) {
        consider_prop(slot);
      } else {
        consider_far_car(slot);
      }
    }
    if (!crowded || !request_.damage) return;
    put_off_damage(scratch_.near_cars, kNearWrecks);
    put_off_damage(scratch_.far_cars, kFarWrecks);
  }

  /// Of the cars that only have new damage, all but the closest and most changed go without it.
  void put_off_damage(std::vector<wire::CarEntry>& entries, std::size_t most) {
    std::vector<DueBody>& wrecks = scratch_.due;
    std::size_t count = 0;
    for (std::uint32_t i = 0; i < entries.size() && count < wrecks.size(); ++i) {
      const wire::CarEntry& entry = entries[i];
      const wire::Baseline* known = baselines_.find(BodyKind::kCar, entry.slot);
      if (!known || known->version == entry.version || entry.slot == wire::kOwnSlot) continue;
      const auto behind = static_cast<std::uint16_t>(entry.version - known->version);
      if (behind > cars_.find(entry.traits->id)->blows) continue;
      wrecks[count].index = i;
      wrecks[count++].rank = behind / (10 + length(offset_to(entry.car->motion)));
    }
    if (count <= most) return;
    const std::span<DueBody> all(wrecks.data(), count);
    std::ranges::nth_element(all, all.subspan(most).begin(), std::greater{}, &DueBody::rank);
    for (const DueBody& wreck : all.subspan(most)) {
      wire::CarEntry& entry = entries[wreck.index];
      entry.version = baselines_.find(BodyKind::kCar, entry.slot)->version;
    }
  }

  /// More for what is close, and for what will be soon.
  float update_hz(const wire::PackedMotion& motion, Vec3 offset, float hz_at_one_metre) const {
    const float per_metre = 1 / std::max(length(offset), 1.0F);
    const float closing = dot(focus_velocity_ - wire::velocity_of(motion), offset) * per_metre;
    return std::max(kSlowestUpdateHz, std::max(hz_at_one_metre, 10 * closing) * per_metre);
  }

  /// In ticks.
  std::uint16_t wait_at(float hz) const {
    return static_cast<std::uint16_t>(
        std::max(1.0F, 1.001F * static_cast<float>(packed_.tick_rate()) / hz));
  }

  void consider_far_car(std::uint16_t index) {
    auto& timing = view_.cars_.timing(index);
    const CarId id = view_.cars_.id(index);
    const PackedCars::Car* car = cars_.find(id);
    const float reach = view_.car_radius_ * kLeaveScale;
    const Vec3 offset = car ? offset_to(car->packed.motion) : Vec3{};
    if (!car || length_squared(offset) > reach * reach) return view_.cars_.drop(index);

    const wire::PackedMotion& motion = car->packed.motion;
    timing.wait = wait_at(std::min(std::max(update_hz(motion, offset, 100), shared_hz_), 10.0F));
    const bool resting = (motion.velocity[0] | motion.velocity[1] | motion.velocity[2]) == 0;
    if (resting) {
      const wire::Baseline* known = baselines_.find(BodyKind::kCar, index);
      if (known && known->fine && known->motion == motion && known->version == car->version) {
        timing.sent = now_;
        return;
      }
    }
    add_entry(scratch_.far_cars, index, id, *car).fine = resting || !car->packed.coarse_will_do;
  }

  void consider_prop(std::uint16_t index) {
    auto& timing = view_.props_.timing(index);
    const PropId id = view_.props_.id(index);
    const PackedWorld::PackedProp* prop = packed_.prop(id);
    const Vec3 offset = prop ? offset_to(prop->motion) : Vec3{};
    if (!prop || length(offset) > kViewRadius * kLeaveScale) return view_.props_.drop(index);

    // A ball or a part has to stay in view to be seen; any other prop stays where it was last seen.
    const wire::Baseline* known = baselines_.find(BodyKind::kProp, index);
    if (prop->asleep && known && known->version == 1 && known->motion == prop->motion) {
      if (!prop->ball() && !prop->part()) return view_.props_.drop(index);
      timing.sent = now_;
      return;
    }
    const float share = prop->part() ? kPartShare : 1;
    timing.wait = wait_at(update_hz(prop->motion, offset, 400 * share));
    scratch_.props.push_back({index, id, prop->ball(), prop->asleep,
                              prop->asleep || length(offset) <= kNearPropRadius * share, false,
                              prop->motion, prop->spin, prop->part() ? &prop->origin : nullptr});
  }

  /// Notes what fitted.
  void note_sent() {
    bool all_fitted = true;
    const auto note = [&](auto& table, const auto& entries) {
      for (const auto& entry : entries) {
        all_fitted = all_fitted && entry.sent;
        if (entry.sent) table.note_sent(entry.slot, now_);
      }
    };
    note(view_.cars_, scratch_.near_cars);
    note(view_.cars_, scratch_.far_cars);
    note(view_.props_, scratch_.props);
    for (const wire::CarEntry& entry : scratch_.near_cars) {
      if (entry.slot != wire::kOwnSlot) view_.cars_.timing(entry.slot).wait = kUrgent;
    }
    // Lists are cut from their ends, so a guess that stayed too low would starve the high slots.
    view_.entry_bytes_ =
        std::clamp(view_.entry_bytes_ * (all_fitted ? 0.98F : 1.15F), kSmallestEntryBytes, 64.0F);
    view_.last_tick_ = packed_.tick();
  }

  InterestSet& view_;
  PackedWorld& packed_;
  const SnapshotRequest& request_;
  SnapshotScratch& scratch_;
  const PackedCars& cars_;
  const wire::Baselines& baselines_;
  std::uint16_t now_;
  const PackedCars::Car* own_ = nullptr;
  wire::PackedMotion focus_;
  Position centre_;
  Vec3 focus_velocity_;
  float shared_hz_ = 0;
};

[[gnu::flatten]] std::string_view InterestSet::snapshot(PackedWorld& packed,
                                                        const SnapshotRequest& request,
                                                        SnapshotScratch& scratch) {
  return SnapshotBuilder(*this, packed, request, scratch).run();
}

void InterestSet::restart() {
  encoder_.restart();
  cars_ = SlotTable<CarId>(wire::kOwnSlot + 1);
  props_ = SlotTable<PropId>(0);
  near_slots_ = {};
  last_tick_ = next_survey_ = 0;
}

}  // namespace pileup::replication
