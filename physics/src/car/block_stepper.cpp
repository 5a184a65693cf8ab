#include "car/block_stepper.h"

#include <utility>

#include "car/floor_walk.h"
#include "car/impact.h"
#include "pileup/physics/detail/prefetch.h"

namespace pileup::car {
namespace {

/// A blow turns the car toward other surfaces, so the search repeats, this often at most.
constexpr int kSearchRounds = 3;
/// Springs and tyres take most of a landing.
constexpr float kLandingHarshness = 0.35F;

}  // namespace

BlockStepper::BlockStepper(Fleet& fleet) : fleet_(fleet), search_(fleet.ground_index) {
  touches_.reserve(kMaxTouches);
  hits.reserve(1024);
}

BlockSummary BlockStepper::step(std::uint32_t index) {
  const Kernels& kernels = fleet_.kernels;
  CarBlock& block = fleet_.blocks[index];
  if (block.alive == 0) return {};
  const std::uint32_t first = index * kBlockCars;

  if (index + 1 < fleet_.blocks.size()) {
    for_each_lane(fleet_.paired[index + 1], [&](unsigned lane) {
      prefetch_whole(fleet_.motions[first + kBlockCars + lane]);
    });
  }
  if (fleet_.kicked[index] != 0) take_kicks(index);
  walk_floors(fleet_.ground_index, block, kernels.find_crossings(block));
  LaneSet careful = kernels.stand_on_floors(block, contacts_) | block.tall;
  for_each_lane(block.alive & ~careful & (block.strayed | ~block.clear), [&](unsigned lane) {
    if (meets_obstacle(fleet_.ground_index, CarSweep(fleet_, first + lane)))
      careful |= lane_bit(lane);
  });

  contacts_.hull_rows = 0;
  block.braced = 0;
  for_each_lane(careful, [&](unsigned lane) { search_ground(first + lane); });

  contacts_.moving_surfaces = block.supported != 0;
  if (contacts_.moving_surfaces) {
    for (WheelRows& wheel : contacts_.wheels) wheel.surface_move = {};
    for_each_lane(block.supported, [&](unsigned lane) { stand_on_supports(first + lane); });
  }

  const LaneSet surprised = kernels.step(block, contacts_);

  for_each_lane(block.supported, [&](unsigned lane) { report_to_supports(first + lane); });
  block.supported = 0;
  for_each_lane(careful | surprised, [&](unsigned lane) { keep_on_own_side(first + lane); });
  return fleet_.summarise(index);
}

void BlockStepper::take_kicks(std::uint32_t index) {
  KickRows kicks{std::exchange(fleet_.kicked[index], 0)};
  for_each_lane(kicks.lanes, [&](unsigned lane) {
    const MotionCache& motion = fleet_.motions[index * kBlockCars + lane];
    kicks.move.set(lane, motion.kick);
    kicks.spin.set(lane, motion.kick_spin);
  });
  fleet_.kernels.apply_kicks(fleet_.blocks[index], kicks);
}

void BlockStepper::search_ground(std::uint32_t car) {
  CarBlock& block = fleet_.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  CarSweep sweep(fleet_, car);
  std::array<WheelSurface, 4> wheels;
  bool struck = false;
  for (int round = 0; round <= kSearchRounds; ++round) {
    search_.gather(sweep);
    for (int i = 0; i < 4; ++i) wheels[i] = search_.surface_under(sweep, i);
    // Touches are kept from round to round, so that a later blow cannot undo an earlier one.
    if (round == 0) touches_.clear();
    search_.touch_faces(sweep, touches_);
    // Faces come first: once they have turned the car, the seams between them are not in its way.
    const bool last = round == kSearchRounds,
               by_faces = round == 0 && take_impact(car, sweep, wheels);
    if (!by_faces) search_.touch_edges(sweep, touches_);
    if (!by_faces && (last || !take_impact(car, sweep, wheels))) break;
    struck = true;
  }

  if (struck) {
    for (int i = 0; i < 8; ++i) block.moves[i].set(lane, sweep.moves[i]);
    block.move.set(lane, mass_mean(sweep.moves, sweep.params.bottom_mass));
  }
  for (int i = 0; i < 4; ++i) {
    const WheelSurface& surface = wheels[i];
    const bool found = surface.triangle != ground::kNoTriangle;
    WheelRows& rows = contacts_.wheels[i];
    rows.normal.set(lane, surface.normal);
    rows.offset[lane] = surface.offset;
    rows.grip[lane] =
        found ? fleet_.ground_index.grips[fleet_.ground_index.faces[surface.triangle].material] : 0;
    if (found) {
      set_floor(fleet_.ground_index, block, lane, i, surface.triangle);
    } else {
      lose_floor(block, lane, i);
    }
  }
  write_touches(car);
}

bool BlockStepper::take_impact(std::uint32_t car, CarSweep& sweep,
                               const std::array<WheelSurface, 4>& wheels) {
  const std::optional<Impact> blow =
      solve_impact(sweep, touches_, wheels, kContactEventSpeed * fleet_.dt);
  if (!blow) return false;
  const float speed = blow->closing / fleet_.dt;
  if (fleet_.records[car].ground_hit.is_new(speed, fleet_.tick, fleet_.tick_rate)) {
    // One for each car: a harder blow in the same tick takes the place of the first.
    if (!hits.empty() && hits.back().contact.a.car.index == car) hits.pop_back();
    hits.push_back({{fleet_.id(car),
                     {},
                     sweep.origin + blow->place,
                     blow->normal,
                     speed,
                     speed,
                     blow->impulse / fleet_.dt},
                    blow->on_wheels ? kLandingHarshness : 1});
  }
  return true;
}

void BlockStepper::write_touches(std::uint32_t car) {
  const unsigned lane = Fleet::lane_of(car);
  for (; contacts_.hull_rows < touches_.size(); ++contacts_.hull_rows)
    contacts_.touches[contacts_.hull_rows] = {};
  Vec3 brace;
  for (std::size_t t = 0; t < touches_.size(); ++t) {
    const HullContact& touch = touches_[t];
    HullContactRows& rows = contacts_.touches[t];
    for (int i = 0; i < 8; ++i) rows.weights[i][lane] = touch.weights[i];
    rows.normal.set(lane, touch.normal);
    rows.gap[lane] = touch.gap;
    rows.friction[lane] = touch.friction;
    if (touch.gap < kSkin && touch.friction > 0) brace += touch.normal;
  }
  if (length_squared(brace) < 0.25F) return;
  fleet_.records[car].brace = normalised(brace);
  fleet_.block_of(car).braced |= lane_bit(lane);
}

void BlockStepper::stand_on_supports(std::uint32_t car) {
  const CarBlock& block = fleet_.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  for (int i = 0; i < 4; ++i) {
    Stand::SupportedWheel& wheel = fleet_.stands[fleet_.records[car].stand].wheels[i];
    if (!wheel.supported) continue;
    WheelRows& rows = contacts_.wheels[i];
    const Vec3 end = block.points[i].get(lane) + block.moves[i].get(lane);
    const float offset = dot(wheel.surface.normal, wheel.surface.point - fleet_.origin(car));
    wheel.supported = dot(wheel.surface.normal, end) - offset <
                      dot(rows.normal.get(lane), end) - rows.offset[lane];
    if (!wheel.supported) continue;
    rows.normal.set(lane, wheel.surface.normal);
    rows.offset[lane] = offset;
    rows.grip[lane] = wheel.surface.grip;
    rows.surface_move.set(lane, wheel.surface.velocity * fleet_.dt);
  }
}

void BlockStepper::report_to_supports(std::uint32_t car) {
  const CarParameters& params = fleet_.parameters_of(car);
  const float to_impulse = params.mass * mass_share(0, params.bottom_mass) / fleet_.dt;
  for (int i = 0; i < 4; ++i) {
    Stand::SupportedWheel& wheel = fleet_.stands[fleet_.records[car].stand].wheels[i];
    if (!wheel.supported) continue;
    wheel.impulse = contacts_.wheels[i].push.get(Fleet::lane_of(car)) * to_impulse;
    wheel.tyre_impulse = contacts_.wheels[i].tyre.get(Fleet::lane_of(car)) * to_impulse;
  }
}

/// The last word: whatever the lines did, no point has gone through a triangle.
void BlockStepper::keep_on_own_side(std::uint32_t car) {
  CarBlock& block = fleet_.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  CarSweep sweep(fleet_, car);
  for (int i = 0; i < 8; ++i) {
    const Vec3 start = contacts_.starts[i].get(lane);
    sweep.moves[i] = sweep.points[i] - start;
    sweep.points[i] = start;
  }
  search_.gather(sweep);
  for (int i = 0; i < 8; ++i) {
    const float share = search_.free_share(sweep, i);
    if (share == 1) continue;
    block.moves[i].set(lane, sweep.moves[i] * share);
    block.points[i].set(lane, sweep.points[i] + sweep.moves[i] * share);
  }
}

}  // namespace pileup::car
