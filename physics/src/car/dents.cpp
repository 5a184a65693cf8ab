#include "car/dents.h"

#include "car/mass_properties.h"
#include "damage/press.h"

namespace pileup::car {
namespace {

/// A blow that changes a car's speed by less than this, in m/s, leaves no scratch.
constexpr float kLeastScratch = 0.3F;
/// A wreck has lost this share of its toughness, so that a derby of wrecks still ends.
constexpr float kWreckFrailty = 0.6F;
/// The share of a blow that goes to the points near it before the rest follow, and the most that
/// it can be, in m/s. Softer blows than kLeastSquash would not show.
constexpr float kSquashShare = 0.15F, kMostSquash = 2, kLeastSquash = 0.2F;

/// What a push at one spot does to the points, less what it would do to a rigid body. It has no
/// momentum, linear or angular.
CarPoints squash_moves(const CarParameters& params, const CarPoints& arms, const CarFrame& axes,
                       const Weights& weights, Vec3 push) {
  const Vec3 spin =
      MassProperties(params.mass,
                     moments_of(in_own_frame(arms, params.bottom_mass), params.bottom_mass), axes)
          .spin_from(cross(weighted(arms, weights), push * params.mass));
  CarPoints moves;
  for (int i = 0; i < 8; ++i)
    moves[i] = push * (weights[i] / mass_share(i, params.bottom_mass) - 1) - cross(spin, arms[i]);
  return moves;
}

std::optional<collision::ConvexHit> cast_at_box(const OrientedBox& box, Vec3 from, Vec3 direction,
                                                float limit) {
  const Vec3 start = box.axes.to_own(from - box.middle), way = box.axes.to_own(direction);
  collision::ConvexHit hit{0, -direction};
  for (const auto axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    const float pace = std::copysign(std::max(std::abs(way.*axis), 1e-6F), way.*axis);
    const float reach = box.half.*axis / std::abs(pace), middle = -(start.*axis) / pace;
    hit.distance = std::max(hit.distance, middle - reach);
    limit = std::min(limit, middle + reach);
  }
  return hit.distance <= limit ? std::optional(hit) : std::nullopt;
}

/// One car's share of a hit.
struct Strike {
  std::uint32_t car;
  Position where;
  Vec3 normal;     ///< Into the car.
  float speed;     ///< The change in its velocity.
  float felt;      ///< The same, as its hull feels it.
  float absorbed;  ///< In joules for each of its kilograms.
};

/// The points yield with their rest shape. Left to the lines, the change would become speed.
void fold(Fleet& fleet, const Strike& strike, const CarFrame& axes) {
  const CarParameters& params = fleet.parameters_of(strike.car);
  CarRecord& record = fleet.records[strike.car];
  const CarPoints before = in_own_frame(fleet.dented_shape(strike.car), params.bottom_mass);
  record.dents = dents_of(params.limits, record.crush);
  const CarPoints after = in_own_frame(fleet.dented_shape(strike.car), params.bottom_mass);
  fleet.tune(strike.car);
  if (after == before) return;
  record.out_of_shape = true;
  // The centre and the axes of a tied car must stay, so it is left to its island.
  if (record.tied) return;

  // The end that was hit stays at what it hit, and the rest of the car runs on into it.
  const auto nose = [&](const CarPoints& shape, float end) {
    return std::ranges::max(shape, {}, [&](Vec3 point) { return point.z * end; }).z * end;
  };
  const float facing = dot(axes.forward, strike.normal), end = facing < 0 ? 1.0F : -1.0F;
  float run = std::abs(facing) > 0.7F ? nose(before, end) - nose(after, end) : 0;
  if (const float lift = axes.forward.y * end * run; lift > 0)
    run *= std::min(1.0F, strike.absorbed / (8 * kGravity * lift));
  CarPoints yielded;
  for (int i = 0; i < 8; ++i)
    yielded[i] = axes.to_world(after[i] - before[i] + Vec3{0, 0, run * end});
  // Where something is in their way they cannot.
  fleet.add_to_points(strike.car, yielded);
  fleet.refresh(strike.car / kBlockCars);
}

void take(Fleet& fleet, const Strike& strike, const damage::Feeler& feel) {
  const std::uint32_t car = strike.car;
  const CarParameters& params = fleet.parameters_of(car);
  CarRecord& record = fleet.records[car];
  const Position centre = fleet.position(car);
  const OrientedBox hull = fleet.hull(car, centre);
  // What the last tick took of the same hit has already used up some of the car's toughness.
  const float spent = fleet.tick - record.hit_tick <= 1 ? record.hit_speed : 0;
  if (strike.speed * kSquashShare >= kLeastSquash) {
    // A squash of 1 m/s has up to 3 J for each kilogram, and two cars may share the hit.
    const float squash =
        std::min({strike.speed * kSquashShare, kMostSquash, std::sqrt(strike.absorbed / 6)});
    // Taken to the face that was hit, since the car may have moved on since.
    const Weights weights = trilinear_weights(hull, strike.where - centre - strike.normal * 0.3F);
    fleet.add_to_moves(car, squash_moves(params, fleet.state(car).points, hull.axes, weights,
                                         strike.normal * (squash * fleet.environment.dt)));
    record.hit_speed = strike.felt + spent, record.hit_tick = fleet.tick;
  }
  if (fleet.environment.damage == 0) return;

  const Crush before = record.crush;
  const bool crushed = damage::press(
      record.crush, params.limits,
      {hull, strike.where - centre, strike.normal, strike.felt,
       params.dent_speed * (1 - kWreckFrailty * record.damage),
       strike.speed * kSquashShare >= kLeastSquash ? spent : 0, fleet.environment.damage},
      feel);
  if (record.crush == before) return;
  if (!crushed) return fleet.revise(car);
  record.crushed_tick = fleet.tick;
  fleet.note_shedding(car, before);
  fold(fleet, strike, hull.axes);
}

/// Of a hit between two cars, as the first's hull feels it. Bumpers meet with equal force, so the
/// heavier car is spared far less than its change of speed would say.
float felt_share(float mass, float other_mass) {
  return 1 / (1 + std::sqrt(std::sqrt(mass / other_mass)));
}

}  // namespace

void leave_dents(Fleet& fleet, const Contact& hit, float impulse, float absorbed,
                 const PropRay& cast_at_prop) {
  struct Side {
    CarId car;
    float mass = 0;
    OrientedBox hull;  ///< From the hit, and before either is crushed.
    Position centre;
  };
  const auto side_of = [&](CarId car) {
    return car ? Side{car, fleet.parameters_of(car.index).mass, fleet.hull(car.index, hit.position),
                      fleet.position(car.index)}
               : Side{};
  };
  const auto strike = [&](const Side& own, const Side& other, Vec3 normal) {
    if (!own.car) return;
    const float speed = impulse / own.mass;
    const float felt =
        other.car ? (speed + impulse / other.mass) * felt_share(own.mass, other.mass) : speed;
    if (!(felt >= kLeastScratch)) return;
    const auto feel = [&](Vec3 from, Vec3 direction, float limit) {
      const Position start = own.centre + from;
      if (other.car) return cast_at_box(other.hull, start - hit.position, direction, limit);
      if (cast_at_prop) return cast_at_prop(start, direction, limit);
      return fleet.cast_ray(own.car.index, start, direction, limit);
    };
    take(fleet, {own.car.index, hit.position, normal, speed, felt, absorbed / own.mass},
         std::cref(feel));
  };
  const Side a = side_of(hit.a.car), b = side_of(hit.b.car);
  strike(a, b, hit.normal);
  strike(b, a, -hit.normal);
}

void reshape(Fleet& fleet, std::uint32_t car, const Crush& crush, const CarPoints& dents) {
  const CarParameters& params = fleet.parameters_of(car);
  // The axes are those of a tick ago, when a car that is now crushed was still whole.
  CarPoints before = fleet.points(car), rest = params.rest;
  const CarPoints moves = fleet.moves(car);
  CarState state{.position = fleet.position(car),
                 .dents = bounded_dents(params.limits, dents),
                 .crush = crush};
  for (int i = 0; i < 8; ++i) {
    before[i] -= moves[i];
    rest[i] += state.dents[i];
  }
  const CarFrame axes = frame_of(before);
  const Vec3 middle = mass_mean(rest, params.bottom_mass);
  for (int i = 0; i < 8; ++i) state.points[i] = axes.to_world(rest[i] - middle);
  state.velocities.fill(mass_mean(moves, params.bottom_mass) / fleet.environment.dt);

  // Growing must not put a point through the ground, so the car backs away from it.
  for (int pass = 0; pass < 2; ++pass) {
    for (const Vec3 point : state.points) {
      const auto hit = fleet.cast_ray(car, state.position, normalised(point), length(point));
      if (!hit) continue;
      const float depth = dot(hit->normal, normalised(point) * hit->distance - point) + kSkin;
      const auto behind = fleet.cast_ray(car, state.position, hit->normal, 2 * depth);
      state.position += hit->normal * (behind ? behind->distance / 2 : depth);
    }
  }
  for (Vec3& point : state.points) point = fleet.free_part(car, state.position, point, kSkin);
  fleet.set_state(car, state);
}

}  // namespace pileup::car
