#include "pileup/wire/bodies.h"

#include <numbers>

#include "bits.h"

namespace pileup::wire {
namespace {

/// A little under what is promised, for the receiver's own rounding.
constexpr float kFineErrorMetres = 0.0098F;
constexpr float kCoarseErrorMetres = 0.098F;
constexpr int kAngleMask = kAnglesPerTurn - 1;

/// A rotation as the images of X, Y and Z: a car's left, up and forward.
using Axes = std::array<Vec3, 3>;

Vec3 turned(const Axes& axes, Vec3 v) { return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z; }

struct SineCosine {
  float sin, cos;
};

/// Angles are looked up in half steps, which quaternions need.
constexpr int kHalfStepsPerTurn = 2 * kAnglesPerTurn;

constexpr std::array<float, kHalfStepsPerTurn / 4 + 1> kQuarterSines = [] {
  std::array<float, kHalfStepsPerTurn / 4 + 1> table{};
  for (std::size_t i = 0; i < table.size(); ++i) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(i) / kHalfStepsPerTurn;
    double sum = 0, term = angle;
    for (int power = 1; power < 18; power += 2) {
      sum += term;
      term *= -angle * angle / ((power + 1) * (power + 2));
    }
    table[i] = static_cast<float>(sum);
  }
  return table;
}();

SineCosine of_half_steps(int count) {
  const auto sine = [](int steps) {
    constexpr int kQuarter = kHalfStepsPerTurn / 4;
    const int from_peak = std::abs((steps & (2 * kQuarter - 1)) - kQuarter);
    const float sign = (steps & 2 * kQuarter) != 0 ? -1.0F : 1.0F;
    return sign * kQuarterSines[static_cast<std::size_t>(kQuarter - from_peak)];
  };
  return {sine(count), sine(count + kHalfStepsPerTurn / 4)};
}

/// atan2 in whole steps. The polynomial is good to a hundredth of one, at a fifth of libm's cost.
std::uint16_t angle_steps(float y, float x) {
  const float across = std::abs(y), along = std::abs(x);
  const float ratio = std::min(across, along) / std::max({across, along, 1e-30F});
  const float r2 = ratio * ratio;
  float angle =
      ratio *
      (0.9998660F + r2 * (-0.3302995F + r2 * (0.1801410F + r2 * (-0.0851330F + r2 * 0.0208351F))));
  angle = across > along ? kPi / 2 - angle : angle;
  angle = x < 0 ? kPi - angle : angle;
  const float steps = std::copysign(angle, y) * (kAnglesPerTurn / (2 * kPi));
  return static_cast<std::uint16_t>(rounded(steps, kAnglesPerTurn) & kAngleMask);
}

std::array<std::uint16_t, 3> angles_of(const Axes& axes) {
  const Vec3 left = axes[0], forward = axes[2];
  const std::uint16_t heading = angle_steps(forward.x, forward.z);
  // Roll counts from the rounded heading, so that it also serves when the nose points straight up.
  const SineCosine h = of_half_steps(2 * heading);
  const Vec3 level_left{h.cos, 0, -h.sin};
  return {heading, angle_steps(-forward.y, forward.x * h.sin + forward.z * h.cos),
          angle_steps(dot(left, cross(forward, level_left)), dot(left, level_left))};
}

Axes axes_of(const std::array<std::uint16_t, 3>& angles) {
  const SineCosine h = of_half_steps(2 * angles[0]), p = of_half_steps(2 * angles[1]),
                   r = of_half_steps(2 * angles[2]);
  const Vec3 left{h.cos, 0, -h.sin}, up{h.sin * p.sin, p.cos, h.cos * p.sin};
  return {left * r.cos + up * r.sin, up * r.cos - left * r.sin,
          Vec3{h.sin * p.cos, -p.sin, h.cos * p.cos}};
}

Axes fitted_axes(const CarPoints& p) {
  const Vec3 along = p[0] + p[1] + p[4] + p[5] - (p[2] + p[3] + p[6] + p[7]);
  const Vec3 across = p[0] + p[2] + p[4] + p[6] - (p[1] + p[3] + p[5] + p[7]);
  const Vec3 forward = normalised(along, {0, 0, 1});
  Vec3 up = cross(forward, across);
  if (!(length_squared(up) > 1e-6F)) {  // Folded flat: any frame will do, with enough wobble.
    up = cross(forward, std::abs(forward.x) < 0.7F ? Vec3{1, 0, 0} : Vec3{0, 0, 1});
  }
  up = normalised(up);
  return {cross(up, forward), up, forward};
}

PackedMotion pack_motion(Position position, Vec3 velocity, const Axes& axes) {
  const auto place = [](double metres) {
    return rounded(metres * kPositionsPerMetre, kWorldLimit * kPositionsPerMetre);
  };
  const auto speed = [](float value) {
    return static_cast<std::int16_t>(rounded(value * kVelocitiesPerMetre, 32'000));
  };
  return {{place(position.x), place(position.y), place(position.z)},
          {speed(velocity.x), speed(velocity.y), speed(velocity.z)},
          angles_of(axes)};
}

/// From where `motion` puts each point to where it is. Returns the square of the longest.
float misses(const PackedMotion& motion, Position centre, const PointLanes& points,
             const PointLanes& shape, PointLanes& miss) {
  const auto [left, up, forward] = axes_of(motion.angles);
  const Vec3 shift = centre - position_of(motion);
  std::array<float, 8> squares;
  PointLanes found;
  for (std::size_t i = 0; i < 8; ++i) {
    const Vec3 off = Vec3{points.x[i], points.y[i], points.z[i]} + shift -
                     (left * shape.x[i] + up * shape.y[i] + forward * shape.z[i]);
    found.x[i] = off.x;
    found.y[i] = off.y;
    found.z[i] = off.z;
    squares[i] = length_squared(off);
  }
  miss = found;
  for (std::size_t i = 0; i < 4; ++i) squares[i] = std::max(squares[i], squares[i + 4]);
  return std::max(std::max(squares[0], squares[1]), std::max(squares[2], squares[3]));
}

PointLanes lanes_of(const CarPoints& points) {
  PointLanes lanes;
  for (std::size_t i = 0; i < 8; ++i) {
    lanes.x[i] = points[i].x;
    lanes.y[i] = points[i].y;
    lanes.z[i] = points[i].z;
  }
  return lanes;
}

}  // namespace

PackedMotion pack(const Pose& pose, Vec3 velocity) {
  const Quat q = pose.rotation;
  return pack_motion(pose.position, velocity,
                     {rotate(q, {1, 0, 0}), rotate(q, {0, 1, 0}), rotate(q, {0, 0, 1})});
}

Position position_of(const PackedMotion& motion) {
  constexpr double kStep = 1.0 / kPositionsPerMetre;
  return {motion.position[0] * kStep, motion.position[1] * kStep, motion.position[2] * kStep};
}

Quat rotation_of(const PackedMotion& motion) {
  const SineCosine h = of_half_steps(motion.angles[0]), p = of_half_steps(motion.angles[1]),
                   r = of_half_steps(motion.angles[2]);
  return Quat{0, h.sin, 0, h.cos} * Quat{p.sin, 0, 0, p.cos} * Quat{0, 0, r.sin, r.cos};
}

PackedControls pack(const Controls& controls) {
  const auto steps = [](float value, double count) {
    return static_cast<std::int8_t>(rounded(value * count, count));
  };
  return {steps(controls.throttle, 7), steps(controls.steer, 31), steps(controls.brake, 7),
          controls.handbrake};
}

Controls unpack(const PackedControls& packed) {
  const auto share = [](int steps, float count, float least) {
    return std::clamp(static_cast<float>(steps) / count, least, 1.0F);
  };
  return {share(packed.throttle, 7, -1), share(packed.steer, 31, -1), share(packed.brake, 7, 0),
          packed.handbrake};
}

void round_damage(CarTraits& traits) {
  const auto nearest = [](float value, int steps) {
    return static_cast<float>(rounded(double{value} * steps, 1 << 15)) / static_cast<float>(steps);
  };
  traits.damage = nearest(std::clamp(traits.damage, 0.0F, 1.0F), 255);
  for (Vec3& dent : traits.dents) {
    dent = {nearest(dent.x, kDentsPerMetre), nearest(dent.y, kDentsPerMetre),
            nearest(dent.z, kDentsPerMetre)};
  }
}

CarPoints dented_shape(const CarSpec& spec, const CarPoints& dents) {
  CarPoints shape = rest_points(spec);
  Vec3 centre;
  for (std::size_t i = 0; i < 8; ++i) {
    centre += dents[i] * ((i < 4 ? spec.bottom_mass : 1 - spec.bottom_mass) / 4);
  }
  for (std::size_t i = 0; i < 8; ++i) shape[i] += dents[i] - centre;
  return shape;
}

CarShape::CarShape(const CarPoints& shape) : points(lanes_of(shape)), axes(fitted_axes(shape)) {}

[[gnu::flatten]] void pack_car(Position centre, Vec3 velocity, const CarPoints& points,
                               const CarShape& shape, PackedCar& packed) {
  // The rotation takes the frame that fits the shape to the one that fits the points.
  const Axes now = fitted_axes(points);
  const Axes& rest = shape.axes;
  packed.motion = pack_motion(centre, velocity,
                              {turned(now, {rest[0].x, rest[1].x, rest[2].x}),
                               turned(now, {rest[0].y, rest[1].y, rest[2].y}),
                               turned(now, {rest[0].z, rest[1].z, rest[2].z})});
  const PointLanes lanes = lanes_of(points);
  PointLanes miss;
  packed.coarse_will_do = misses(coarsened(packed.motion), centre, lanes, shape.points, miss) <=
                          kCoarseErrorMetres * kCoarseErrorMetres;
  packed.wobble.points = 0;
  constexpr float kAllowed = kFineErrorMetres * kFineErrorMetres;
  if (misses(packed.motion, centre, lanes, shape.points, miss) <= kAllowed) return;
  const auto steps = [](float metres) {
    return static_cast<std::int16_t>(rounded(metres * kWobblesPerMetre, 32'000));
  };
  for (std::size_t i = 0; i < 8; ++i) {
    if (length_squared({miss.x[i], miss.y[i], miss.z[i]}) <= kAllowed) continue;
    packed.wobble.points |= static_cast<std::uint8_t>(1U << i);
    packed.wobble.offsets[i] = {steps(miss.x[i]), steps(miss.y[i]), steps(miss.z[i])};
  }
}

CarPoints unpack_points(Quat rotation, const CarPoints& shape, const Wobble& wobble) {
  CarPoints points;
  for (std::size_t i = 0; i < 8; ++i) {
    points[i] = rotate(rotation, shape[i]);
    if ((wobble.points >> i & 1) == 0) continue;
    const auto [x, y, z] = wobble.offsets[i];
    points[i] += Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)} /
                 kWobblesPerMetre;
  }
  return points;
}

}  // namespace pileup::wire
