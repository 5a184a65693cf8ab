#include "rigid/wheel_solver.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

/// A wheel that is past its bump stop comes back at this speed, in m/s.
constexpr float kStopPushSpeed = 0.2F;
constexpr float kDeepPastStop = 0.1F;  // m
/// An engine spins a wheel up no faster than this, in m/s². A wheel has no inertia here, and would
/// otherwise fire a light prop out from under it.
constexpr float kFastestSpinUp = 4 * kGravity;

/// A tyre holds its line exactly, so the least angle toward a wall would press the hull on it with
/// all of the tyre's grip. While the hull is pressed, it needs this slip angle, in radians, for
/// that.
constexpr float kPeakSlip = 0.1F;

}  // namespace

void WheelSolver::load(const RigidScene& scene, std::span<CarWheel* const> wheels) {
  wheels_.clear();
  for (CarWheel* wheel : wheels) {
    const RigidBody &surface = scene.bodies[wheel->contact.body], &car = scene.bodies[wheel->car];
    const M3 basis = matrix_of(wide(surface.pose_after(bodies_.elapsed()).rotation));
    const V3 patch = basis * wide(wheel->contact.patch),
             hub = wide(rotate(car.rotation, wheel->contact.hub));
    WheelConstraint constraint{.impulses = wheel->impulses,
                               .height = wheel->contact.height,
                               .surface = bodies_.slot_of(surface),
                               .car = car.solver_slot,
                               .wheel = wheel};
    const BodyPair pair = pair_of(constraint);
    const V3 carried = pair.carried_acceleration();
    const auto row_along = [&](Vec3 own) {
      const V3 direction = basis * wide(own);
      return WheelRow{direction,
                      {cross3(patch, direction), cross3(hub, direction)},
                      0,
                      0,
                      dot3(carried, direction)};
    };
    constraint.normal = row_along(wheel->contact.normal);
    constraint.along = row_along(wheel->contact.along);
    constraint.across = row_along(wheel->contact.across);
    for (float& impulse : constraint.impulses) impulse *= bodies_.step();
    if (bodies_.elapsed() == 0) {
      wheel->rolling_speed = pair.speed(constraint.along.direction, constraint.along.jacobian);
      wheel->landing_speed = -pair.speed(constraint.normal.direction, constraint.normal.jacobian);
      wheel->stop_impulse = 0;
    }
    wheels_.push_back(constraint);
  }
  weigh();
}

void WheelSolver::weigh() {
  for (WheelConstraint& wheel : wheels_) {
    const BodyPair pair = pair_of(wheel);
    for (WheelRow* row : {&wheel.normal, &wheel.along, &wheel.across})
      row->mass = 1 / (row->inverse_mass = pair.weigh(row->jacobian));
  }
}

void WheelSolver::warm_start() {
  const float step = bodies_.step();
  for (WheelConstraint& wheel : wheels_) {
    const auto [spring, stop, along, across] = wheel.impulses;
    const car::WheelModel& model = wheel.wheel->model;
    wheel.squash = model.reach - std::max(wheel.height, model.stop);
    wheel.slope = step * (step * model.stiffness + (wheel.squash > 0 ? model.damping : 0));
    wheel.spring_share = 1 / (1 + wheel.slope * wheel.normal.inverse_mass);
    BodyPair pair = pair_of(wheel);
    pair.push(wheel.normal.direction, wheel.normal.jacobian, spring + stop);
    pair.push(wheel.along.direction, wheel.along.jacobian, along);
    pair.push(wheel.across.direction, wheel.across.jacobian, across);
    pair.store();
  }
}

float WheelSolver::solve(Pass pass) {
  const float step = bodies_.step();
  float worst = 0;
  for (WheelConstraint& wheel : wheels_) {
    const car::WheelModel& model = wheel.wheel->model;
    const WheelRow& row = wheel.normal;
    auto& [spring, stop, along, across] = wheel.impulses;
    BodyPair pair = pair_of(wheel);
    const float load = spring + stop, rising = pair.speed(row.direction, row.jacobian);

    // The spring and the stop share a row, and are solved as one.
    const auto spring_at = [&](float speed) {
      return step * model.stiffness * wheel.squash - wheel.slope * speed;
    };
    const float unloaded = rising - load * row.inverse_mass;
    const float gap = wheel.height - model.stop;
    // With no energy to spare, pushing would jack up a car that is wedged under something.
    const bool pushes =
        pass == Pass::kPush && (bodies_[wheel.car].has_energy_to_spare() || gap < -kDeepPastStop);
    const float slowest = gap > 0  ? -gap / step
                          : pushes ? std::min(-gap / (4 * step), kStopPushSpeed)
                                   : 0;
    spring = std::max(spring_at(unloaded) * wheel.spring_share, 0.0F);
    stop = 0;
    if (const float needed = (slowest - unloaded) * row.mass; needed > spring) {
      spring = std::clamp(spring_at(slowest), 0.0F, needed);
      stop = needed - spring;
    }
    if (load == 0 && spring + stop == 0 && along == 0 && across == 0) continue;  // In the air.
    pair.push(row.direction, row.jacobian, spring + stop - load);
    worst = std::max(
        {worst, std::abs(spring + stop - load) * row.inverse_mass, solve_tyre(wheel, pair)});
    pair.store();
  }
  return worst;
}

float WheelSolver::solve_tyre(WheelConstraint& wheel, BodyPair& pair) const {
  const car::WheelContact& contact = wheel.wheel->contact;
  auto& [spring, stop, along, across] = wheel.impulses;
  const float limit = contact.friction * (spring + stop), brake = contact.brake * (spring + stop);
  const auto impulse_for = [&](const WheelRow& row, float impulse, float speed) {
    return impulse + (speed + row.carried * bodies_.middle_of_step() -
                      pair.speed(row.direction, row.jacobian)) *
                         row.mass;
  };
  const auto change_to = [&](const WheelRow& row, float& impulse, float wanted, float most) {
    const float change = std::clamp(wanted, -most, most) - impulse;
    pair.push(row.direction, row.jacobian, change);
    impulse += change;
    return std::abs(change) * row.inverse_mass;
  };

  float drive = contact.drive * bodies_.step();
  if (drive != 0 && wheel.surface != 0) {
    const float gain =
        std::copysign(kFastestSpinUp * (bodies_.elapsed() + bodies_.middle_of_step()), drive);
    drive = std::clamp(impulse_for(wheel.along, along, wheel.wheel->rolling_speed + gain),
                       std::min(drive, 0.0F), std::max(drive, 0.0F));
  }
  const float lengthwise =
      change_to(wheel.along, along,
                std::clamp(impulse_for(wheel.along, along, 0), drive - brake, drive + brake),
                limit * car::kLengthwiseGrip);
  const float compliance =
      wheel.wheel->yields ? kPeakSlip * std::abs(wheel.wheel->rolling_speed) / (limit + 1e-9F) : 0;
  const float holding =
      impulse_for(wheel.across, across, contact.swing) * (1 / (1 + compliance * wheel.across.mass));
  return std::max(
      lengthwise,
      change_to(wheel.across, across, holding,
                wheel.wheel->side_grip * std::sqrt(std::max(limit * limit - along * along, 0.0F))));
}

void WheelSolver::measure_gaps() {
  for (WheelConstraint& wheel : wheels_) {
    wheel.height = wheel.wheel->contact.height +
                   pair_of(wheel).travel(wheel.normal.direction, wheel.normal.jacobian);
  }
}

float WheelSolver::finish() {
  float work = 0;
  for (const WheelConstraint& wheel : wheels_) {
    const BodyPair pair = pair_of(wheel);
    const auto speed = [&](const WheelRow& row) { return pair.speed(row.direction, row.jacobian); };
    const auto [spring, stop, along, across] = wheel.impulses;
    // A tyre does work only with its engine behind it, or to turn a car in place.
    const car::WheelContact& contact = wheel.wheel->contact;
    const float drive = std::abs(contact.drive) * bodies_.step();
    work += spring * speed(wheel.normal) +
            std::max(std::clamp(along, -drive, drive) * speed(wheel.along), 0.0F) +
            std::max(across * contact.swing, 0.0F);
    wheel.wheel->stop_impulse += stop;
  }
  return work;
}

void WheelSolver::store() const {
  for (const WheelConstraint& wheel : wheels_) {
    wheel.wheel->contact.height = wheel.height;
    wheel.wheel->impulses = wheel.impulses;
    for (float& impulse : wheel.wheel->impulses) impulse /= bodies_.step();
  }
}

void WheelSolver::list_impulses(std::vector<float*>& impulses) {
  for (WheelConstraint& wheel : wheels_) {
    for (float& impulse : wheel.impulses) impulses.push_back(&impulse);
  }
}

}  // namespace pileup::rigid
