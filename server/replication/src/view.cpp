#include "pileup/replication/view.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace pileup::replication {
namespace {

using Ranked = ViewScratch::Ranked;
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

/// A little over the two a second that are promised, so that a full snapshot can put one off.
constexpr float kSlowestUpdateHz = 2.2F;
/// The rate of what is new to the view or has just stopped being near: ahead of most.
constexpr float kUrgent = 1;

// Guesses, to share out a budget before anything is encoded.
constexpr float kHeaderBytes = 16, kOwnCarBytes = 90, kNearCarBytes = 7, kSmallestEntryBytes = 4;

/// Marks a prop's slot in a list that has cars' too.
constexpr std::uint32_t kPropMark = 1 << 16;

Vec3 spin_of(const CarState& state) {
  const auto span = [](const CarPoints& of, unsigned bit) {
    Vec3 sum;
    for (unsigned i = 0; i < 8; ++i) sum += (i & bit) != 0 ? of[i] : -of[i];
    return sum;
  };
  // Each of three square axes shows the spin about the other two.
  Vec3 spin;
  for (const unsigned bit : {1U, 2U, 4U}) {
    const Vec3 axis = span(state.points, bit);
    spin += cross(axis, span(state.velocities, bit)) / (2 * std::max(length_squared(axis), 1e-6F));
  }
  return spin;
}

}  // namespace

/// The making of one snapshot.
class View::Chooser {
 public:
  Chooser(View& view, Frame& frame, const ViewRequest& request, ViewScratch& scratch)
      : view_(view),
        frame_(frame),
        request_(request),
        scratch_(scratch),
        baselines_(view.encoder_.baselines()),
        now_(static_cast<std::uint32_t>(frame.tick())),
        per_tick_(1 / static_cast<float>(frame.tick_rate())) {}

  std::string_view run() {
    place_own_car();
    index_slots();
    if (frame_.tick() >= view_.next_survey_ ||
        distance(centre_, view_.surveyed_at_) > kJumpMetres) {
      survey();
    } else {
      admit_props(kNearPropRadius);
    }
    choose_near_cars();
    choose_the_rest();

    wire::SnapshotPlan plan{request_.header};
    std::optional<wire::OwnCar> own;
    if (request_.predicts && own_) {
      plan.own =
          &own.emplace(frame_.cars().state(request_.own), frame_.cars().controls(request_.own));
    }
    view_.cars_.list_gone(view_.encoder_, scratch_.cars_gone);
    view_.props_.list_gone(view_.encoder_, scratch_.props_gone);
    plan.spins = request_.predicts;
    plan.cars_gone = scratch_.cars_gone;
    plan.props_gone = scratch_.props_gone;
    plan.near_cars = scratch_.near_cars;
    plan.props = scratch_.props;
    plan.impacts = scratch_.impacts;
    plan.far_cars = scratch_.far_cars;
    plan.budget = request_.budget;
    const std::string_view message = view_.encoder_.encode(plan, scratch_.buffer);
    settle();
    return message;
  }

 private:
  void place_own_car() {
    own_ = request_.own ? frame_.car(request_.own) : nullptr;
    const Frame::Car* focus = own_ || !request_.followed ? own_ : frame_.car(request_.followed);
    focus_ = focus ? focus->packed.motion : wire::pack(Pose{request_.place, {}}, {});
    centre_ = wire::position_of(focus_);
    focus_velocity_ = wire::velocity_of(focus_);

    auto& slot = view_.cars_[wire::kOwnSlot];
    if (!own_) {
      if (slot.id) view_.cars_.drop(wire::kOwnSlot);
      return;
    }
    if (slot.id != request_.own || own_->version != view_.own_traits_) ++view_.own_version_;
    if (!slot.id) view_.cars_.keep(wire::kOwnSlot);
    slot.id = request_.own;
    view_.own_traits_ = own_->version;
  }

  void index_slots() {
    scratch_.car_hints.resize(std::max(scratch_.car_hints.size(), frame_.car_indices()));
    scratch_.prop_hints.resize(std::max(scratch_.prop_hints.size(), frame_.prop_indices()));
    const auto index = [](auto& table, std::vector<std::uint16_t>& hints) {
      for (std::uint16_t slot = 0; slot < table.size(); ++slot) {
        if (table[slot].id) hints[table[slot].id.index] = slot;
      }
    };
    index(view_.cars_, scratch_.car_hints);
    index(view_.props_, scratch_.prop_hints);
  }

  template <class Id>
  std::optional<std::uint16_t> admit(SlotTable<Id>& table, std::vector<std::uint16_t>& hints, Id id,
                                     std::size_t limit) const {
    std::optional<std::uint16_t> slot = table.find(id, hints);
    if (slot) return slot;
    slot = table.add(id, limit);
    if (slot) {
      hints[id.index] = *slot;
      table[*slot].sent = now_ - 1;
      table[*slot].rate = kUrgent;
    }
    return slot;
  }

  /// Brings into view what is within reach. In a crowd the reach shrinks, to keep the closest.
  void survey() {
    std::vector<CarId>& found = scratch_.found_cars;
    float& radius = view_.car_radius_;
    radius = std::min(kViewRadius, radius * 1.05F + 1);
    frame_.cars().near(centre_, radius * kEnterScale, found);
    while (found.size() > kMostFarCars && radius > 1) {
      radius *= 0.97F * std::sqrt(kMostFarCars / static_cast<float>(found.size()));
      frame_.cars().near(centre_, radius * kEnterScale, found);
    }
    for (const CarId id : found) admit(view_.cars_, scratch_.car_hints, id, kFarSlots);
    admit_props(kNearPropRadius);
    admit_props(kViewRadius * kEnterScale);
    view_.surveyed_at_ = centre_;
    view_.next_survey_ =
        frame_.tick() + static_cast<std::uint64_t>(frame_.tick_rate() / kSurveysPerSecond);
  }

  void admit_props(float radius) {
    const std::size_t limit = radius > kNearPropRadius ? wire::kSlots / 2 : wire::kSlots;
    frame_.awake_props(centre_, radius, scratch_.found_props);
    for (const PropId id : scratch_.found_props)
      admit(view_.props_, scratch_.prop_hints, id, limit);
  }

  /// From the focus, in metres.
  Vec3 offset_to(const wire::PackedMotion& motion) const {
    const auto part = [&](std::size_t axis) {
      return static_cast<float>(motion.position[axis] - focus_.position[axis]);
    };
    return Vec3{part(0), part(1), part(2)} / wire::kPositionsPerMetre;
  }

  /// Leaves the closest cars in `scratch_.closest`, as places in `scratch_.found_cars`.
  void find_closest() {
    std::vector<CarId>& found = scratch_.found_cars;
    float& radius = view_.near_radius_;
    const std::size_t wanted = kNearCars + (own_ ? 1 : 0);
    for (;; radius = std::min(kViewRadius, radius * 1.5F)) {
      frame_.cars().near(centre_, radius, found);
      if (found.size() >= wanted || radius >= kViewRadius) break;
    }
    std::vector<Ranked>& closest = scratch_.closest;
    closest.clear();
    for (const CarId id : found) frame_.prefetch(id);
    for (std::uint32_t i = 0; i < found.size(); ++i) {
      if (found[i] == request_.own) continue;
      Ranked& close = closest.emplace_back();
      close.rank = length_squared(offset_to(frame_.car(found[i])->packed.motion));
      close.index = i;
    }
    if (closest.size() < kNearCars) return;
    // The search is tuned to find few to spare, so dropping the farthest one by one is quickest.
    const auto farthest = [&] { return std::ranges::max_element(closest, {}, &Ranked::rank); };
    if (closest.size() > kNearCars + 6) {
      std::ranges::nth_element(closest, closest.begin() + kNearCars, {}, &Ranked::rank);
      closest.resize(kNearCars);
    }
    for (; closest.size() > kNearCars; closest.pop_back()) *farthest() = closest.back();
    radius = std::min(kViewRadius, std::sqrt(farthest()->rank) * 1.02F + 1);
  }

  /// Fills the entry in place: copying one that was only just written would stall.
  static wire::CarEntry& add_entry(std::vector<wire::CarEntry>& list, std::uint16_t slot,
                                   const Frame::Car& car) {
    wire::CarEntry& entry = list.emplace_back();
    entry.slot = slot;
    entry.version = car.version;
    entry.car = &car.packed;
    entry.traits = &car.details->traits;
    return entry;
  }

  void choose_near_cars() {
    find_closest();
    std::vector<wire::CarEntry>& near = scratch_.near_cars;
    near.clear();
    scratch_.impacts.clear();
    const auto add = [&](CarId id, std::uint16_t slot, const Frame::Car& car,
                         std::uint16_t version) {
      wire::CarEntry& entry = add_entry(near, slot, car);
      entry.version = version;
      if (request_.predicts) entry.spin = spin_of(frame_.cars().state(id));
      view_.cars_[slot].rate = 0;  // Keeps it out of the far list.
      if (request_.impacts) add_impact(frame_.hit(id));
    };
    if (own_) add(request_.own, wire::kOwnSlot, *own_, view_.own_version_);
    std::array<std::uint64_t, wire::kSlots / 64> chosen{};  // Sorts the slots with no branches.
    for (const Ranked& close : scratch_.closest) {
      const CarId id = scratch_.found_cars[close.index];
      if (const auto slot = admit(view_.cars_, scratch_.car_hints, id, wire::kSlots)) {
        chosen[*slot / 64] |= std::uint64_t{1} << *slot % 64;
      }
    }
    for (std::size_t word = 0; word * 64 < view_.cars_.size(); ++word) {
      for (std::uint64_t bits = chosen[word]; bits != 0; bits &= bits - 1) {
        const auto slot = static_cast<std::uint16_t>(word * 64 + std::countr_zero(bits));
        const CarId id = view_.cars_[slot].id;
        const Frame::Car& car = *frame_.car(id);
        add(id, slot, car, car.version);
      }
    }
  }

  void add_impact(const Frame::Hit& hit) {
    if (view_.last_tick_ == 0 || hit.tick <= view_.last_tick_) return;
    const auto same = [&](const Contact& other) {
      return other.a == hit.contact.a && other.b == hit.contact.b;
    };
    if (std::ranges::none_of(scratch_.impacts, same)) scratch_.impacts.push_back(hit.contact);
  }

  /// Of the bodies whose priority would pass 1 before the next snapshot, takes as many of the
  /// highest as should fit.
  void choose_the_rest() {
    std::vector<Ranked>& due = scratch_.due;
    due.resize(std::size_t{view_.cars_.size()} + view_.props_.size());
    std::size_t count = 0;
    const auto collect = [&](auto& table, std::uint32_t mark) {
      const std::uint32_t next = now_ + request_.header.interval;
      for (std::uint16_t slot = 0; slot < table.size(); ++slot) {
        const float priority = static_cast<float>(next - table[slot].sent) * table[slot].rate;
        due[count] = {priority, slot | mark};
        count += priority > 1.001F ? 1 : 0;
      }
    };
    collect(view_.cars_, 0);
    collect(view_.props_, kPropMark);
    due.resize(count);

    const float room = static_cast<float>(request_.budget) - kHeaderBytes -
                       (request_.predicts ? kOwnCarBytes : 0) -
                       kNearCarBytes * static_cast<float>(scratch_.near_cars.size());
    const auto fit = static_cast<std::size_t>(std::max(1.0F, room / view_.entry_bytes_));
    if (due.size() > fit) {
      const auto last = due.begin() + static_cast<std::ptrdiff_t>(fit);
      std::ranges::nth_element(due, last, std::greater{}, &Ranked::rank);
      due.resize(fit);
      std::ranges::sort(due, {}, &Ranked::index);
    }
    scratch_.far_cars.clear();
    scratch_.props.clear();
    for (const Ranked& body : due) {
      if (body.index & kPropMark) break;
      const auto slot = static_cast<std::uint16_t>(body.index);
      baselines_.prefetch(BodyKind::kCar, slot);
      frame_.prefetch(view_.cars_[slot].id);
    }
    for (const Ranked& body : due) {
      const auto slot = static_cast<std::uint16_t>(body.index);
      if (body.index & kPropMark) {
        consider_prop(slot);
      } else {
        consider_far_car(slot);
      }
    }
  }

  /// More for what is close, and for what will be soon.
  float update_hz(const wire::PackedMotion& motion, Vec3 offset, float hz_at_one_metre) const {
    const float per_metre = 1 / std::max(length(offset), 1.0F);
    const float closing = dot(focus_velocity_ - wire::velocity_of(motion), offset) * per_metre;
    return std::max(kSlowestUpdateHz, std::max(hz_at_one_metre, 10 * closing) * per_metre);
  }

  void consider_far_car(std::uint16_t index) {
    auto& slot = view_.cars_[index];
    const Frame::Car* car = frame_.car(slot.id);
    const float reach = view_.car_radius_ * kLeaveScale;
    const Vec3 offset = car ? offset_to(car->packed.motion) : Vec3{};
    if (!car || length_squared(offset) > reach * reach) return view_.cars_.drop(index);

    const wire::PackedMotion& motion = car->packed.motion;
    slot.rate = std::min(update_hz(motion, offset, 100), 10.0F) * per_tick_;
    const bool resting = (motion.velocity[0] | motion.velocity[1] | motion.velocity[2]) == 0;
    if (resting) {
      const wire::Baseline* known = baselines_.find(BodyKind::kCar, index);
      if (known && known->fine && known->motion == motion && known->version == car->version) {
        slot.sent = now_;
        return;
      }
    }
    add_entry(scratch_.far_cars, index, *car).fine = resting || !car->packed.coarse_will_do;
  }

  void consider_prop(std::uint16_t index) {
    auto& slot = view_.props_[index];
    const Frame::Prop* prop = frame_.prop(slot.id);
    const Vec3 offset = prop ? offset_to(prop->motion) : Vec3{};
    if (!prop || length(offset) > kViewRadius * kLeaveScale) return view_.props_.drop(index);

    // A ball has to stay in view to be seen; any other prop stays where the client last saw it.
    const wire::Baseline* known = baselines_.find(BodyKind::kProp, index);
    if (prop->asleep && known && known->version == 1 && known->motion == prop->motion) {
      if (!prop->ball()) return view_.props_.drop(index);
      slot.sent = now_;
      return;
    }
    slot.rate = update_hz(prop->motion, offset, 400) * per_tick_;
    scratch_.props.push_back({index, slot.id, prop->ball(), prop->asleep,
                              prop->asleep || length(offset) <= kNearPropRadius, false,
                              prop->motion, prop->spin});
  }

  /// Notes what fitted.
  void settle() {
    bool all_fitted = true;
    const auto note = [&](auto& table, const auto& entries) {
      for (const auto& entry : entries) {
        all_fitted = all_fitted && entry.sent;
        if (!entry.sent) continue;
        table[entry.slot].sent = now_;
        table[entry.slot].announced = true;
      }
    };
    note(view_.cars_, scratch_.near_cars);
    note(view_.cars_, scratch_.far_cars);
    note(view_.props_, scratch_.props);
    for (const wire::CarEntry& entry : scratch_.near_cars) {
      if (entry.slot != wire::kOwnSlot) view_.cars_[entry.slot].rate = kUrgent;
    }
    // Lists are cut from their ends, so a guess that stayed too low would starve the high slots.
    view_.entry_bytes_ =
        std::clamp(view_.entry_bytes_ * (all_fitted ? 0.98F : 1.15F), kSmallestEntryBytes, 64.0F);
    view_.last_tick_ = frame_.tick();
  }

  View& view_;
  Frame& frame_;
  const ViewRequest& request_;
  ViewScratch& scratch_;
  const wire::Baselines& baselines_;
  std::uint32_t now_;
  float per_tick_;
  const Frame::Car* own_ = nullptr;
  wire::PackedMotion focus_;
  Position centre_;
  Vec3 focus_velocity_;
};

[[gnu::flatten]] std::string_view View::snapshot(Frame& frame, const ViewRequest& request,
                                                 ViewScratch& scratch) {
  return Chooser(*this, frame, request, scratch).run();
}

void View::restart() {
  encoder_.restart();
  cars_ = SlotTable<CarId>(wire::kOwnSlot + 1);
  props_ = SlotTable<PropId>(0);
  last_tick_ = next_survey_ = 0;
}

}  // namespace pileup::replication
