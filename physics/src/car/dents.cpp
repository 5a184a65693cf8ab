#include "car/dents.h"

#include "car/mass_properties.h"

namespace pileup::car {
namespace {

/// Metres of dent for each m/s beyond the spec's dent_speed.
constexpr float kDentPerSpeed = 0.02F;
/// The share of a blow that goes to the points near it before the rest follow, and the most that
/// it can be, in m/s. Softer blows than kLeastSquash would not show.
constexpr float kSquashShare = 0.15F, kMostSquash = 2, kLeastSquash = 0.2F;

/// What a push at one spot does to the points, less what it would do to a rigid body. It has no
/// momentum, linear or angular.
CarPoints squash_moves(const CarParameters& params, const CarPoints& arms, const CarFrame& axes,
                       const Weights& weights, Vec3 push) {
  const Vec3 spin =
      MassProperties(params, axes).spin_from(cross(weighted(arms, weights), push * params.mass));
  CarPoints moves;
  for (int i = 0; i < 8; ++i)
    moves[i] = push * (weights[i] / mass_share(i, params.bottom_mass) - 1) - cross(spin, arms[i]);
  return moves;
}

}  // namespace

CarPoints bounded_dents(const CarParameters& params, const CarPoints& dents) {
  CarPoints bounded;
  for (int i = 0; i < 8; ++i) {
    const Vec3 inward = -corner_side(i);
    const Vec3 limit{params.dent_limit.x, i < 4 ? 0 : params.dent_limit.y, params.dent_limit.z};
    bounded[i] = scaled(min(max(scaled(dents[i], inward), {}), limit), inward);
  }
  return bounded;
}

CarPoints even_dents(const CarParameters& params, float damage) {
  CarPoints dents;
  for (int i = 0; i < 8; ++i) dents[i] = scaled(-corner_side(i), params.dent_limit);
  dents = bounded_dents(params, dents);
  float deepest = 1e-9F;
  for (const Vec3 dent : dents) deepest += length(dent);
  for (Vec3& dent : dents) dent *= damage * 8 * kWreckShare * length(params.dent_limit) / deepest;
  return dents;
}

/// `normal` points into the car, and `speed` is the change in its velocity.
static void strike(Fleet& fleet, std::uint32_t car, Position where, Vec3 normal, float speed,
                   float most_squash) {
  if (!(speed * kSquashShare >= kLeastSquash)) return;
  const float squash = std::min({speed * kSquashShare, kMostSquash, most_squash});
  const CarParameters& params = fleet.parameters_of(car);
  const Position centre = fleet.position(car);
  const OrientedBox hull = fleet.hull(car, centre);
  // Taken to the face that was hit, since the car may have moved on since.
  const Weights weights = trilinear_weights(hull, where - centre - normal * 0.3F);
  fleet.add_to_moves(car, squash_moves(params, fleet.state(car).points, hull.axes, weights,
                                       normal * (squash * fleet.environment.dt)));
  // What the last tick took of the same hit has already used up some of the car's toughness.
  CarRecord& record = fleet.records[car];
  const float toughness = std::max(
      0.0F, params.dent_speed - (fleet.tick - record.hit_tick <= 1 ? record.hit_speed : 0));
  record.hit_speed = speed, record.hit_tick = fleet.tick;
  if (speed <= toughness || params.dent_limit == Vec3{}) return;

  CarPoints& dents = record.dents;
  const Vec3 deepest =
      hull.axes.to_own(normal) *
      ((speed - toughness) * kDentPerSpeed * fleet.environment.damage / std::ranges::max(weights));
  CarPoints wanted, yielded;
  for (int i = 0; i < 8; ++i) wanted[i] = dents[i] + deepest * weights[i];
  wanted = bounded_dents(params, wanted);
  // The points yield with their rest shape. Left to the lines, the change would become speed. The
  // centre and the axes stay, and with them the car's joints.
  const CarPoints before = in_own_frame(fleet.dented_shape(car), params.bottom_mass);
  dents = wanted;
  const CarPoints after = in_own_frame(fleet.dented_shape(car), params.bottom_mass);
  for (int i = 0; i < 8; ++i) yielded[i] = hull.axes.to_world(after[i] - before[i]);
  record.out_of_shape = true;
  // Where something is in their way they cannot, and a jointed car is left to its island.
  if (!record.jointed) fleet.add_to_points(car, yielded);
  fleet.tune(car);
}

void leave_dents(Fleet& fleet, const Contact& hit, float impulse, float absorbed) {
  const auto strike_car = [&](CarId car, Vec3 normal) {
    if (!car) return;
    const float mass = fleet.parameters_of(car.index).mass;
    // A squash of 1 m/s has up to 3 J for each kilogram, and two cars may share the hit.
    strike(fleet, car.index, hit.position, normal, impulse / mass,
           std::sqrt(absorbed / (6 * mass)));
  };
  strike_car(hit.a.car, hit.normal);
  strike_car(hit.b.car, -hit.normal);
}

void reshape(Fleet& fleet, std::uint32_t car, const CarPoints& dents) {
  const CarParameters& params = fleet.parameters_of(car);
  // The axes are those of a tick ago, when a car that is now crushed was still whole.
  CarPoints before = fleet.points(car), rest = params.rest;
  const CarPoints moves = fleet.moves(car);
  CarState state{.position = fleet.position(car), .dents = bounded_dents(params, dents)};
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
