#include "rigid/solver_body.h"

#include <algorithm>

#include "pileup/physics/detail/fastest.h"

namespace pileup::rigid {
namespace {

/// Fewer bodies than this take less time than sharing them out.
constexpr std::size_t kLeastSharedMovers = 256;

void start_from(const RigidBody& body, const Pose& pose, SolverBody& copy) {
  copy.velocity = wide(body.velocity);
  copy.spin = wide(body.spin);
  copy.rotation = wide(pose.rotation) * wide(body.distribution.axes);
  copy.centre = pose.position;
}

float twice_turning_energy(const SolverBody& body) {
  const V3 spin = reversed(body.rotation) * body.spin;
  return dot3(spin * spin, body.inertia);
}

/// Scales `momentum` down, if need be, to have no more than `twice_energy`.
V3 within_energy(V3 momentum, V3 inverse_inertia, float twice_energy) {
  const float now = dot3(momentum, momentum * inverse_inertia);
  return now > twice_energy ? momentum * std::sqrt(twice_energy / now) : momentum;
}

}  // namespace

template <class Work>
void SolverBodies::share_moving(const Work& work) {
  if (!crew.is_helped() || moving_ < kLeastSharedMovers) return work(moving());
  crew.for_each(moving_, 0, [&](std::size_t begin, std::size_t end) {
    fastest([&] { work(moving().subspan(begin, end - begin)); });
  });
}

void SolverBodies::load(RigidScene& scene, std::span<const std::uint32_t> moving, float step,
                        float elapsed) {
  step_ = step, elapsed_ = elapsed, time_ = 0;
  energy_lost_ = 0;
  anchored_ = false;
  moving_ = moving.size();
  bodies_.resize(moving_ + 1);
  bodies_[0] = {};
  has_car_ = std::ranges::any_of(
      moving, [&](std::uint32_t index) { return static_cast<bool>(scene.bodies[index].id.car); });
  crew.for_each(moving_, kLeastSharedMovers, [&](std::size_t begin, std::size_t end) {
    for (auto slot = static_cast<std::uint32_t>(begin + 1); slot <= end; ++slot) {
      RigidBody& body = scene.bodies[moving[slot - 1]];
      body.solver_slot = slot;
      load(body, bodies_[slot]);
    }
  });
}

void SolverBodies::load(const RigidBody& body, SolverBody& copy) const {
  start_from(body, {body.centre, body.rotation}, copy);
  copy.moved = copy.turned = copy.tension = V3{};
  copy.inverse_mass = 1 / body.mass;
  copy.keep = 1 / (1 + body.damping * step_);
  copy.sunk = 0;
  // It halves in each tick that does not need it, and must not dwindle into denormal numbers.
  copy.geometric_stiffness =
      length_squared(body.geometric_stiffness) > 1e-8F ? wide(body.geometric_stiffness) : V3{};
  copy.lever = body.lever, copy.refresh_rate = body.refresh_rate,
  copy.energy_credit = body.energy_credit;
  copy.leeway =
      body.tangible() ? std::clamp(body.inner_radius / 2, 0.025F, body.id.car ? 0.05F : 0.1F) : 0;
  const Vec3 inertia = body.distribution.inertia;

  // A guest's points have already followed Euler's equations.
  copy.uneven = !body.guest && std::abs(inertia.x - inertia.y) + std::abs(inertia.x - inertia.z) >
                                   1e-4F * inertia.x;
  copy.inertia = wide(inertia) * body.mass;
  copy.external_velocity = wide(body.acceleration) * step_;
  copy.external_spin = wide(body.angular_acceleration) * step_;
  orient(copy);
}

std::uint32_t SolverBodies::slot_of(const RigidBody& body) {
  if (body.is_dynamic()) return body.solver_slot;
  anchored_ = true;
  if (!body.awake()) return 0;
  SolverBody& copy = bodies_.emplace_back();
  start_from(body, body.pose_after(elapsed_), copy);
  copy.basis = matrix_of(copy.rotation);
  return static_cast<std::uint32_t>(bodies_.size() - 1);
}

void SolverBodies::orient(SolverBody& body) const {
  const M3& basis = body.basis = matrix_of(body.rotation);
  const V3 inverse_moments = reciprocal(solved_inertia(body));
  body.inverse_inertia =
      times_transposed({basis.x * splat<0>(inverse_moments), basis.y * splat<1>(inverse_moments),
                        basis.z * splat<2>(inverse_moments)},
                       basis);
}

void SolverBodies::accelerate() {
  share_moving([&](std::span<SolverBody> some) {
    for (SolverBody& body : some) {
      body.velocity = (body.velocity + body.external_velocity) * body.keep;
      body.spin = (body.spin + body.external_spin) * body.keep;
    }
  });
}

void SolverBodies::advance() {
  const auto move = [&](SolverBody& body) {
    body.moved += body.velocity * step_;
    body.turned += body.spin * step_;
    body.rotation = turned_by(body.rotation, body.spin * step_);
  };
  for (SolverBody& body : all().subspan(moving_ + 1)) {
    move(body);
    body.basis = matrix_of(body.rotation);
  }
  // In three loops, whose short rounds overlap in the processor.
  share_moving([&](std::span<SolverBody> some) {
    for (SolverBody& body : some) move(body);
    for (SolverBody& body : some) orient(body);
    for (SolverBody& body : some) {
      if (!body.uneven) continue;
      // Euler's equations, stepped explicitly and kept from gaining energy.
      const V3 spin = transposed(body.basis) * body.spin,
               inverse_moments = reciprocal(body.inertia);
      const V3 momentum = spin * body.inertia, next = momentum + cross3(momentum, spin) * step_;
      body.spin = body.basis *
                  (within_energy(next, inverse_moments, dot3(momentum, spin)) * inverse_moments);
    }
  });
}

static void fly(SolverBody& body, float step) {
  body.moved += body.velocity * step;
  body.turned += body.spin * step;
  if (!body.uneven) {
    body.rotation = turned_by(body.rotation, body.spin * step);
    return;
  }
  // The implicit midpoint rule, in the body's frame.
  const V3 spin = reversed(body.rotation) * body.spin, inverse_moments = reciprocal(body.inertia);
  const V3 momentum = spin * body.inertia;
  const float twice_energy = dot3(momentum, spin);
  V3 middle = momentum;
  for (int i = 0; i < 3; ++i) {
    middle = within_energy(momentum + cross3(middle, middle * inverse_moments) * (step / 2),
                           inverse_moments, twice_energy);
  }
  const WideQuat turn = turned_by({}, middle * inverse_moments * step);
  body.rotation = turned_by(body.rotation * turn, V3{});
  // The slack is for rounding, which must not wear the momentum away.
  const V3 next =
      within_energy(reversed(turn) * momentum, inverse_moments, twice_energy * 1.00001F);
  body.spin = body.rotation * (next * inverse_moments);
}

void SolverBodies::advance_freely() {
  for (SolverBody& body : moving()) fly(body, step_);
}

void SolverBodies::nudge(SolverBody& body, V3 offset, V3 angle) const {
  body.moved += offset;
  body.turned += angle;
  body.rotation = turned_by(body.rotation, angle);
  orient(body);
}

void SolverBodies::spread_spin() {
  for (SolverBody& body : moving()) {
    const V3 inertia = solved_inertia(body);
    if (sum(inertia - body.inertia) == 0) continue;
    body.spin =
        body.basis * (transposed(body.basis) * body.spin * body.inertia * reciprocal(inertia));
  }
}

bool SolverBodies::stiffen() {
  const auto has_outgrown = [&](const SolverBody& body) {
    return sum(greater(body.tension * (step_ * step_) - solved_inertia(body) * 2.0F, V3{})) > 0;
  };
  if (std::ranges::none_of(moving(), has_outgrown)) return false;
  for (SolverBody& body : moving()) {
    body.geometric_stiffness = greater(body.geometric_stiffness, body.tension);
    orient(body);
  }
  return true;
}

void SolverBodies::remember_velocities() {
  for (SolverBody& body : moving()) body.remembered = {body.velocity, body.spin};
}

void SolverBodies::recall_velocities() {
  for (SolverBody& body : moving())
    body.velocity = body.remembered[0], body.spin = body.remembered[1];
}

double SolverBodies::energy() const {
  double total = 0;
  for (const SolverBody& body : moving()) {
    // Velocities run half a sub-step behind positions.
    const V3 fall = body.moved / step_ - body.velocity * 0.5F;
    total += (double{dot3(body.velocity, body.velocity)} / 2 - dot3(body.external_velocity, fall)) /
                 body.inverse_mass +
             twice_turning_energy(body) / 2;
    if (!has_car_) continue;
    const WideQuat to_own = reversed(body.rotation);
    total -= dot3((to_own * body.external_spin) * body.inertia,
                  to_own * (body.turned / step_ - body.spin * 0.5F));
  }
  return total;
}

void SolverBodies::damp_if_anchored(float rate) {
  if (!anchored_) return;
  for (SolverBody& body : moving())
    body.velocity *= 1 - rate * time_, body.spin *= 1 - rate * time_;
}

void SolverBodies::hold_energy_to(double allowed) {
  double mass = 0, spare = allowed - energy();
  energy_lost_ = static_cast<float>(std::max(spare, 0.0));
  V3 momentum{};
  for (const SolverBody& body : moving()) {
    mass += 1 / body.inverse_mass;
    spare += kGravity * body.energy_credit / body.inverse_mass;
    momentum += body.velocity / body.inverse_mass;
  }
  const auto credit = static_cast<float>(spare / (mass * kGravity));
  for (SolverBody& body : moving()) body.energy_credit = std::clamp(credit, 0.0F, kEnergyCredit);
  if (spare >= 0) return;

  // What is tied to nothing keeps its momentum.
  const V3 drift = anchored_ ? V3{} : momentum / static_cast<float>(mass);
  double twice_kinetic = 1e-30;
  for (const SolverBody& body : moving())
    twice_kinetic += dot3(body.velocity - drift, body.velocity - drift) / body.inverse_mass +
                     twice_turning_energy(body);
  const auto share = static_cast<float>(std::sqrt(std::max(0.0, 1 + 2 * spare / twice_kinetic)));
  for (SolverBody& body : moving())
    body.velocity = drift + (body.velocity - drift) * share, body.spin *= share;
}

}  // namespace pileup::rigid
