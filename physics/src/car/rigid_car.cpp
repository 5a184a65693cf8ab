#include "car/rigid_car.h"

#include "car/floor_walk.h"

namespace pileup::car {
namespace {

/// The hull stands this far out from the points, in metres: more than a loaded contact sinks.
constexpr float kHullSkin = 0.006F;
constexpr float kFastestRecovery = 1.5F;  // m/s

/// The spin of the rigid body that has the angular momentum of these points' velocities.
Vec3 spin_with_momentum(const CarPoints& arms, const CarPoints& velocities, float bottom_mass) {
  Vec3 momentum, x, y, z;  // The columns of the inertia tensor.
  for (int i = 0; i < 8; ++i) {
    const Vec3 arm = arms[i], weighted = arm * mass_share(i, bottom_mass);
    const float squared = dot(arm, weighted) + 1e-6F;
    momentum += cross(weighted, velocities[i]);
    x += Vec3{squared, 0, 0} - weighted * arm.x;
    y += Vec3{0, squared, 0} - weighted * arm.y;
    z += Vec3{0, 0, squared} - weighted * arm.z;
  }
  return Vec3{dot(momentum, cross(y, z)), dot(momentum, cross(z, x)), dot(momentum, cross(x, y))} /
         dot(x, cross(y, z));
}

/// Slows the flex by the energy that it is about to put into the lines.
void pay_for_strain(const CarParameters& params, const CarPoints& rest, float dt, RigidCar& body) {
  // Both are twice the energy of a kilogram. See gain_at_rate() for the lines' stiffness.
  float kinetic = 0, strain = 0;
  for (int i = 0; i < 8; ++i)
    kinetic += mass_share(i, params.bottom_mass) * length_squared(body.flex[i]);
  for (const auto [a, b] : kLines) {
    const Vec3 span = body.shape[a] - body.shape[b];
    const float unstrained = length(rest[a] - rest[b]), now = length(span) - unstrained,
                next = length(span + (body.flex[a] - body.flex[b]) * dt) - unstrained;
    strain += next * next - now * now;
  }
  strain *= (1 - params.flex_kept) / (16 * params.flex_kept * dt * dt);
  if (!(strain > 0)) return;
  for (Vec3& flex : body.flex) flex *= std::sqrt(std::max(1 - strain / kinetic, 0.0F));
}

/// `arm`, moved out of any ground or fixed prop that lies between it and the centre.
Vec3 on_own_side(const Fleet& fleet, std::uint32_t car, Position centre, Vec3 arm) {
  // Square to the surface first, which keeps the shape best; else straight toward the centre.
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto hit = fleet.cast_ray(car, centre, normalised(arm), length(arm) + kLastResort);
    if (!hit) return arm;
    const float depth = dot(hit->normal, normalised(arm) * hit->distance - arm);
    arm += hit->normal * (depth + 1.5F * kLastResort);
  }
  return fleet.free_part(car, centre, arm, kLastResort);
}

/// A bit for each arm that on_own_side() may move.
unsigned doubtful_arms(const Fleet& fleet, Position centre, const CarPoints& arms) {
  const float reach = length(std::ranges::max(arms, {}, length_squared)) + 2 * kLastResort;
  return fleet.environment.props->any_fixed_near(Aabb::around(centre, reach))
             ? 0xFF
             : arms_through_ground(*fleet.environment.index, centre, arms, kLastResort);
}

/// Has the other points make up for these moves, so that the car's axes and centre, which its
/// joints are tied to, stay.
CarPoints keeping_frame(CarPoints moves, float bottom_mass) {
  // The axes come from the two diagonals of the bottom.
  for (const int i : {0, 1}) moves[i] = moves[3 - i] = moves[i] + moves[3 - i];
  const Vec3 drift = mass_mean(moves, bottom_mass) / (1 - bottom_mass);
  for (int i = 4; i < 8; ++i) moves[i] -= drift;
  return moves;
}

}  // namespace

RigidCar read_rigid(const Fleet& fleet, std::uint32_t car) {
  const float bottom_mass = fleet.parameters_of(car).bottom_mass;
  CarState state = fleet.state(car);
  RigidCar body{.pose = {state.position, car_rotation(state.points)},
                .velocity = mass_mean(state.velocities, bottom_mass)};
  for (Vec3& velocity : state.velocities) velocity -= body.velocity;
  body.spin = spin_with_momentum(state.points, state.velocities, bottom_mass);
  const collision::Basis to_own(inverse(body.pose.rotation));
  for (int i = 0; i < 8; ++i) {
    body.shape[i] = to_own * state.points[i];
    body.flex[i] = to_own * (state.velocities[i] - cross(body.spin, state.points[i]));
  }
  return body;
}

CarPoints rigid_hull(const CarParameters& params, const RigidCar& body) {
  CarPoints corners = hull_corners(params, body.shape, {});
  for (int i = 0; i < 8; ++i) corners[i] += corner_side(i) * kHullSkin;
  return corners;
}

float recover_shape(const Fleet& fleet, std::uint32_t car, RigidCar& body) {
  const CarParameters& params = fleet.parameters_of(car);
  const float dt = fleet.environment.dt;
  const CarPoints rest =
      params.holds_shape ? in_own_frame(fleet.dented_shape(car), params.bottom_mass) : body.shape;
  if (params.flex_kept > 0) pay_for_strain(params, rest, dt, body);
  CarPoints changes;
  float farthest = 0;
  for (int i = 0; i < 8; ++i) {
    body.flex[i] *= params.flex_kept;
    changes[i] = (rest[i] - body.shape[i]) * (1 - params.flex_kept) + body.flex[i] * dt;
    farthest = std::max(farthest, length(changes[i]));
  }
  const float share = std::min(1.0F, kFastestRecovery * dt / (farthest + 1e-9F));
  for (int i = 0; i < 8; ++i) body.shape[i] += changes[i] * share;
  // Its axes follow from its points, and must stay where its joints have them.
  body.shape = in_own_frame(body.shape, params.bottom_mass);
  return farthest * share;
}

void write_rigid(Fleet& fleet, std::uint32_t car, const RigidCar& body, bool pressed) {
  CarBlock& block = fleet.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  const collision::Basis to_world(body.pose.rotation);
  const Vec3 centre = body.pose.position - fleet.origin(car);
  CarPoints arms, yields{};
  for (int i = 0; i < 8; ++i) arms[i] = to_world * body.shape[i];
  const unsigned doubtful = pressed ? doubtful_arms(fleet, body.pose.position, arms) : 0;
  for (int i = 0; i < 8; ++i) {
    if ((doubtful >> i & 1) != 0)
      yields[i] = on_own_side(fleet, car, body.pose.position, arms[i]) - arms[i];
    block.moves[i].set(lane, (body.velocity + cross(body.spin, arms[i]) + to_world * body.flex[i]) *
                                 fleet.environment.dt);
  }
  if (yields != CarPoints{}) {
    fleet.records[car].out_of_shape = true;
    if (fleet.records[car].jointed) {
      yields = keeping_frame(yields, fleet.parameters_of(car).bottom_mass);
      for (int i = 0; i < 8; ++i)
        yields[i] = on_own_side(fleet, car, body.pose.position, arms[i] + yields[i]) - arms[i];
    }
  }
  for (int i = 0; i < 8; ++i) block.points[i].set(lane, centre + (arms[i] + yields[i]));
  for (int wheel = 0; wheel < 4; ++wheel) lose_floor(block, lane, wheel);
  fleet.mark_stale(car);
}

CarForces ForceFinder::find(std::uint32_t car, std::uint32_t body, bool on_hull) {
  const CarBlock& block = fleet_.block_of(car);
  const unsigned lane = Fleet::lane_of(car);
  const CarSweep sweep(fleet_, car);
  surroundings_.gather(sweep, body);
  std::array<WheelSurface, 4> surfaces;
  for (int i = 0; i < 4; ++i) {
    surfaces[i] = surroundings_.surface_under(sweep, i, block.heights[i][lane]);
    contacts_.wheels[i].set(lane, surfaces[i].normal, surfaces[i].offset, surfaces[i].grip);
  }
  fleet_.environment.kernels->find_forces(block, contacts_, lane, on_hull, rows_);

  const float bottom_mass = sweep.params.bottom_mass;
  const auto rate = static_cast<float>(fleet_.environment.tick_rate);
  CarPoints arms, accelerations;
  for (int i = 0; i < 8; ++i) {
    arms[i] = sweep.points[i] - sweep.centre;
    accelerations[i] = rows_.pulls[i].get(lane) * (rate * rate);
  }
  CarForces forces{.acceleration = mass_mean(accelerations, bottom_mass),
                   .angular_acceleration = spin_with_momentum(arms, accelerations, bottom_mass)};
  for (int i = 0; i < 4; ++i) {
    const WheelSurface& surface = surfaces[i];
    if (!surface.found()) continue;
    const TyreRows& tyre = rows_.tyres[i];
    const Vec3 end = sweep.points[i] + surface.move;
    forces.wheels[i] = {
        .found = true,
        .body = surface.body,
        .hub = arms[i],
        .patch = end - surface.normal * surface.height_of(end) - sweep.centre,
        .normal = surface.normal,
        .along = tyre.along.get(lane),
        .across = tyre.across.get(lane),
        .height = surface.height_of(sweep.points[i]),
        .drive = tyre.drive[lane] * (sweep.params.mass * mass_share(i, bottom_mass) * rate * rate),
        .brake = tyre.brake[lane],
        .friction = tyre.friction[lane],
        .swing = tyre.swing[lane] * rate};
  }
  return forces;
}

}  // namespace pileup::car
