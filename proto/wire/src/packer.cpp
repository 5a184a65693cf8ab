#include "pileup/wire/packer.h"

#include "bits.h"
#include "octet.h"
#include "pileup/physics/detail/fastest.h"

namespace pileup::wire {
namespace octet {
namespace {

/// A little under what is promised, for the receiver's own rounding.
constexpr float kFineErrorMetres = 0.0098F;
constexpr float kCoarseErrorMetres = 0.098F;
constexpr float kFastestSteps = 32'000;
constexpr auto kFarthestSteps = static_cast<std::int32_t>(kWorldLimit) * kPositionsPerMetre;

/// A rotation as the images of X, Y and Z: a car's left, up and forward.
using Axes = std::array<Vectors, 3>;
using Points = std::array<Vectors, 8>;
using Triple = std::array<Ints, 3>;

Vectors turned(const Axes& axes, const Vectors& v) {
  return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z;
}

/// Good to 4e-6.
Floats cosine(Ints steps) {
  const Floats from_half_turn =
      absolute(floats((steps & (kAnglesPerTurn - 1)) - kAnglesPerTurn / 2));
  const Floats x = from_half_turn * (2 * kPi / kAnglesPerTurn) - kPi / 2, s = x * x;
  return x * (1 + s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * (1.0F / 362880)))));
}
Floats sine(Ints steps) { return cosine(steps - kAnglesPerTurn / 4); }

/// atan2 in whole steps. The polynomial is good to a hundredth of one.
Ints angle_steps(Floats y, Floats x) {
  const Floats across = absolute(y), along = absolute(x);
  const Floats ratio = lesser(across, along) / greater(greater(across, along), all(1e-30F));
  const Floats s = ratio * ratio;
  Floats angle =
      ratio *
      (0.9998660F + s * (-0.3302995F + s * (0.1801410F + s * (-0.0851330F + s * 0.0208351F))));
  angle = across > along ? kPi / 2 - angle : angle;
  angle = x < 0 ? kPi - angle : angle;
  return nearest((y < 0 ? -angle : angle) * (kAnglesPerTurn / (2 * kPi)), kAnglesPerTurn) &
         (kAnglesPerTurn - 1);
}

Triple angles_of(const Vectors& left, const Vectors& forward) {
  const Ints heading = angle_steps(forward.x, forward.z);
  // Roll counts from the rounded heading, so that it also serves when the nose points straight up.
  const Floats sin = sine(heading), cos = cosine(heading);
  const Vectors level_left{cos, Floats{}, -sin};
  return {heading, angle_steps(-forward.y, forward.x * sin + forward.z * cos),
          angle_steps(dot(left, cross(forward, level_left)), dot(left, level_left))};
}

Axes axes_of(const Triple& angles) {
  const auto& [heading, pitch, roll] = angles;
  const Floats east = sine(heading), north = cosine(heading), dip = sine(pitch),
               level = cosine(pitch), lean = sine(roll), upright = cosine(roll);
  const Vectors left{north, Floats{}, -east}, up{east * dip, level, north * dip};
  return {left * upright + up * lean, up * upright - left * lean,
          Vectors{east * level, -dip, north * level}};
}

Axes fitted_axes(const Points& p) {
  const Vectors along = p[0] + p[1] + p[4] + p[5] - (p[2] + p[3] + p[6] + p[7]);
  const Vectors across = p[0] + p[2] + p[4] + p[6] - (p[1] + p[3] + p[5] + p[7]);
  const Vectors x = all(Vec3{1, 0, 0}), z = all(Vec3{0, 0, 1});
  // For a car that is folded flat any frame will do, with enough wobble.
  const Vectors forward = unit(choose(dot(along, along) > 1e-6F, along, z));
  const Vectors base = cross(forward, across),
                any = cross(forward, choose(absolute(forward.x) < 0.7F, x, z));
  const Vectors up = unit(choose(dot(base, base) > 1e-6F, base, any));
  return {cross(up, forward), up, forward};
}

Triple coarse(const Triple& fine) {
  const auto round = [](Ints value) {
    return (value + (1 << (kCoarseShift - 1))) & -(1 << kCoarseShift);
  };
  return {round(fine[0]), round(fine[1]), round(fine[2])};
}

/// Eight cars of a block.
class Packer {
 public:
  Packer(const CarRows& rows, const ShapeRows& shapes, int tick_rate, unsigned first)
      : shapes_(shapes), first_(first) {
    for (std::size_t i = 0; i < 8; ++i) points_[i] = load(rows.points[i], first);
    const Vectors origin = load(rows.origin, first), centre = load(rows.centre, first),
                  move = load(rows.move, first);
    place(0, origin.x, centre.x), place(1, origin.y, centre.y), place(2, origin.z, centre.z);
    const auto to_steps = static_cast<float>(tick_rate * kVelocitiesPerMetre);
    velocity_ = {nearest(move.x * to_steps, kFastestSteps),
                 nearest(move.y * to_steps, kFastestSteps),
                 nearest(move.z * to_steps, kFastestSteps)};

    // The rotation takes the frame that fits the shape to the one that fits the points.
    const Axes now = fitted_axes(points_);
    const Axes rest{load(shapes.axes[0], first), load(shapes.axes[1], first),
                    load(shapes.axes[2], first)};
    angles_ = angles_of(turned(now, {rest[0].x, rest[1].x, rest[2].x}),
                        turned(now, {rest[0].z, rest[1].z, rest[2].z}));
    coarse_will_do_ =
        measure(coarse(position_), coarse(angles_)) <= kCoarseErrorMetres * kCoarseErrorMetres;
    rigid_ = measure(position_, angles_) <= kFineErrorMetres * kFineErrorMetres;

    const auto steps = [&](const LaneFloats& row, float count) {
      return nearest(load(row, first) * count, count);
    };
    controls_ = {steps(rows.throttle, kShownPedalSteps), steps(rows.steer, kShownSteerSteps),
                 steps(rows.brake, kShownPedalSteps), steps(rows.handbrake, 1)};
  }

  void store(unsigned lane, PackedCar& car) const {
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < 3; ++axis) {
      car.motion.position[axis] = position_[axis][lane];
      car.motion.velocity[axis] = static_cast<std::int16_t>(velocity_[axis][lane]);
      car.motion.angles[axis] = static_cast<std::uint16_t>(angles_[axis][lane]);
    }
    const auto control = [&](std::size_t i) {
      return static_cast<std::int8_t>(controls_[i][lane]);
    };
    car.controls = {control(0), control(1), control(2), control(3) != 0};
    car.coarse_will_do = coarse_will_do_[lane] != 0;
    car.wobble.points = 0;
    if (rigid_[lane] == 0) store_wobble(lane, car.wobble);
  }

 private:
  void place(std::size_t axis, Floats origin, Floats centre) {
    origin_[axis] = __builtin_convertvector(origin, Ints) * kPositionsPerMetre;
    const Ints steps = origin_[axis] + nearest(centre * float{kPositionsPerMetre}, 1e6F);
    const Ints edge = Ints{} + kFarthestSteps;
    position_[axis] = steps > edge ? edge : steps < -edge ? -edge : steps;
  }

  /// Finds the way from where this pose puts each point to where it is. Returns the square of the
  /// longest.
  Floats measure(const Triple& position, const Triple& angles) {
    const Axes axes = axes_of(angles);
    const Vectors middle =
        Vectors{floats(position[0] - origin_[0]), floats(position[1] - origin_[1]),
                floats(position[2] - origin_[2])} *
        all(1.0F / kPositionsPerMetre);
    Floats longest{};
    for (std::size_t i = 0; i < 8; ++i) {
      const Vectors miss = points_[i] - middle - turned(axes, load(shapes_.points[i], first_));
      // g++ copies a whole struct in halves, and reading it back then stalls.
      misses_[i].x = miss.x, misses_[i].y = miss.y, misses_[i].z = miss.z;
      longest = greater(longest, dot(miss, miss));
    }
    return longest;
  }

  void store_wobble(unsigned lane, Wobble& wobble) const {
    const auto steps = [](float metres) {
      return static_cast<std::int16_t>(rounded(metres * kWobblesPerMetre, 32'000));
    };
    for (std::size_t i = 0; i < 8; ++i) {
      const Vec3 miss = lane_of(misses_[i], lane);
      if (length_squared(miss) <= kFineErrorMetres * kFineErrorMetres) continue;
      wobble.points |= static_cast<std::uint8_t>(1U << i);
      wobble.offsets[i] = {steps(miss.x), steps(miss.y), steps(miss.z)};
    }
  }

  const ShapeRows& shapes_;
  unsigned first_;
  Points points_, misses_;
  Triple origin_, position_, velocity_, angles_;
  std::array<Ints, 4> controls_;
  Ints coarse_will_do_, rigid_;
};

}  // namespace
}  // namespace octet

void ShapeRows::set(unsigned lane, const CarPoints& shape) {
  octet::Points copies;
  for (std::size_t i = 0; i < 8; ++i) {
    points[i].set(lane, shape[i]);
    copies[i] = octet::all(shape[i]);
  }
  const octet::Axes fitted = octet::fitted_axes(copies);
  for (std::size_t i = 0; i < 3; ++i) axes[i].set(lane, lane_of(fitted[i], 0));
}

void pack_cars(const CarRows& rows, const ShapeRows& shapes, int tick_rate,
               const std::array<PackedCar*, kBlockCars>& cars) {
  fastest([&] {
    for (unsigned first = 0; first < kBlockCars; first += octet::kLanes) {
      const octet::Packer packer(rows, shapes, tick_rate, first);
      for (unsigned lane = 0; lane < octet::kLanes; ++lane) {
        if (PackedCar* car = cars[first + lane]) packer.store(lane, *car);
      }
    }
  });
}

PackedMotion pack(const Pose& pose, Vec3 velocity) {
  const auto place = [](double metres) {
    return rounded(metres * kPositionsPerMetre, octet::kFarthestSteps);
  };
  const auto speed = [](float value) {
    return static_cast<std::int16_t>(rounded(value * kVelocitiesPerMetre, octet::kFastestSteps));
  };
  const octet::Triple angles = octet::angles_of(octet::all(rotate(pose.rotation, {1, 0, 0})),
                                                octet::all(rotate(pose.rotation, {0, 0, 1})));
  const auto angle = [&](std::size_t axis) { return static_cast<std::uint16_t>(angles[axis][0]); };
  return {{place(pose.position.x), place(pose.position.y), place(pose.position.z)},
          {speed(velocity.x), speed(velocity.y), speed(velocity.z)},
          {angle(0), angle(1), angle(2)}};
}

}  // namespace pileup::wire
