// Rounds a vector of cars at a time. kernels.cpp includes it once for each instruction set.

HWY_BEFORE_NAMESPACE();
namespace pileup::wire::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, kBlockCars> kFloatTag;
constexpr hn::RebindToSigned<decltype(kFloatTag)> kIntTag;
constexpr unsigned kLanes = hn::MaxLanes(kFloatTag);
using FloatLanes = hn::Vec<decltype(kFloatTag)>;
using IntLanes = hn::Vec<decltype(kIntTag)>;

struct Vec3Lanes {
  FloatLanes x, y, z;
};

HWY_INLINE FloatLanes all(float value) { return Set(kFloatTag, value); }
HWY_INLINE Vec3Lanes all(Vec3 v) { return {all(v.x), all(v.y), all(v.z)}; }
HWY_INLINE IntLanes ints(std::int32_t value) { return Set(kIntTag, value); }
HWY_INLINE FloatLanes floats(IntLanes value) { return ConvertTo(kFloatTag, value); }
HWY_INLINE IntLanes wrapped(IntLanes steps) { return And(steps, ints(kAnglesPerTurn - 1)); }
HWY_INLINE FloatLanes load(const LaneFloats& row, unsigned first) {
  return Load(kFloatTag, &row[first]);
}
HWY_INLINE Vec3Lanes load(const LaneVectors& rows, unsigned first) {
  return {load(rows.x, first), load(rows.y, first), load(rows.z, first)};
}

/// To the nearest, halves away from zero, within `limit` either way. NaN gives the lower limit.
HWY_INLINE IntLanes nearest(FloatLanes value, float limit) {
  value = Min(IfThenElse(value > all(-limit), value, all(-limit)), all(limit));
  return ConvertTo(kIntTag, value + CopySignToAbs(all(0.5F), value));
}

HWY_INLINE FloatLanes operator+(float a, FloatLanes b) { return all(a) + b; }
HWY_INLINE Vec3Lanes operator+(Vec3Lanes a, Vec3Lanes b) {
  return {a.x + b.x, a.y + b.y, a.z + b.z};
}
HWY_INLINE Vec3Lanes operator-(Vec3Lanes a, Vec3Lanes b) {
  return {a.x - b.x, a.y - b.y, a.z - b.z};
}
HWY_INLINE Vec3Lanes operator*(Vec3Lanes a, FloatLanes s) { return {a.x * s, a.y * s, a.z * s}; }
HWY_INLINE FloatLanes dot(Vec3Lanes a, Vec3Lanes b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
HWY_INLINE Vec3Lanes cross(Vec3Lanes a, Vec3Lanes b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
HWY_INLINE Vec3Lanes unit(Vec3Lanes v) { return v * (all(1) / Sqrt(dot(v, v))); }
HWY_INLINE Vec3Lanes choose(hn::Mask<decltype(kFloatTag)> first, Vec3Lanes a, Vec3Lanes b) {
  return {IfThenElse(first, a.x, b.x), IfThenElse(first, a.y, b.y), IfThenElse(first, a.z, b.z)};
}

/// A little under what is promised, for the receiver's own rounding.
constexpr float kFineErrorMetres = 0.0098F;
constexpr float kCoarseErrorMetres = 0.098F;
constexpr float kFastestSteps = 32'000;
constexpr auto kFarthestSteps = static_cast<std::int32_t>(kWorldLimit) * kPositionsPerMetre;

/// A rotation as the images of X, Y and Z: a car's left, up and forward.
using Axes = std::array<Vec3Lanes, 3>;
using PointLanes = std::array<Vec3Lanes, 8>;

/// From the four corners that lack `bit` to the four that have it.
HWY_INLINE Vec3Lanes span_across(const PointLanes& corners, unsigned bit) {
  Vec3Lanes sum = all(Vec3{});
#pragma GCC unroll 8
  for (unsigned i = 0; i < 8; ++i) sum = (i & bit) != 0 ? sum + corners[i] : sum - corners[i];
  return sum;
}

/// In a tick. Each of three square axes shows the spin about the other two.
HWY_INLINE Vec3Lanes spin_of(const PointLanes& points, const CarRows& rows, unsigned first) {
  PointLanes moves;
  for (std::size_t i = 0; i < 8; ++i) moves[i] = load(rows.moves[i], first);
  Vec3Lanes spin = all(Vec3{});
#pragma GCC unroll 3
  for (unsigned bit = 1; bit < 8; bit *= 2) {
    const Vec3Lanes axis = span_across(points, bit);
    spin = spin +
           cross(axis, span_across(moves, bit)) * (all(0.5F) / Max(dot(axis, axis), all(1e-6F)));
  }
  return spin;
}
using IntTriple = std::array<IntLanes, 3>;

HWY_INLINE Vec3Lanes turned(const Axes& axes, const Vec3Lanes& v) {
  return axes[0] * v.x + axes[1] * v.y + axes[2] * v.z;
}

/// Good to 4e-6.
HWY_INLINE FloatLanes cosine(IntLanes steps) {
  const FloatLanes from_half_turn = Abs(floats(wrapped(steps) - ints(kAnglesPerTurn / 2)));
  const FloatLanes x = from_half_turn * all(2 * kPi / kAnglesPerTurn) - all(kPi / 2), s = x * x;
  return x * (1 + s * (-1.0F / 6 + s * (1.0F / 120 + s * (-1.0F / 5040 + s * all(1.0F / 362880)))));
}
HWY_INLINE FloatLanes sine(IntLanes steps) { return cosine(steps - ints(kAnglesPerTurn / 4)); }

/// atan2 in whole steps. The polynomial is good to a hundredth of one.
HWY_INLINE IntLanes angle_steps(FloatLanes y, FloatLanes x) {
  const FloatLanes across = Abs(y), along = Abs(x);
  const FloatLanes ratio = Min(across, along) / Max(Max(across, along), all(1e-30F));
  const FloatLanes s = ratio * ratio;
  FloatLanes angle =
      ratio *
      (0.9998660F + s * (-0.3302995F + s * (0.1801410F + s * (-0.0851330F + s * all(0.0208351F)))));
  angle = IfThenElse(across > along, all(kPi / 2) - angle, angle);
  angle = IfThenElse(x < all(0), all(kPi) - angle, angle);
  return wrapped(nearest(
      IfThenElse(y < all(0), Neg(angle), angle) * all(kAnglesPerTurn / (2 * kPi)), kAnglesPerTurn));
}

HWY_INLINE IntTriple angles_of(const Vec3Lanes& left, const Vec3Lanes& forward) {
  const IntLanes heading = angle_steps(forward.x, forward.z);
  // Roll counts from the rounded heading, so that it also serves when the nose points straight up.
  const FloatLanes sin = sine(heading), cos = cosine(heading);
  const Vec3Lanes level_left{cos, all(0), Neg(sin)};
  return {heading, angle_steps(Neg(forward.y), forward.x * sin + forward.z * cos),
          angle_steps(dot(left, cross(forward, level_left)), dot(left, level_left))};
}

HWY_INLINE Axes axes_of(const IntTriple& angles) {
  const auto& [heading, pitch, roll] = angles;
  const FloatLanes east = sine(heading), north = cosine(heading), dip = sine(pitch),
                   level = cosine(pitch), lean = sine(roll), upright = cosine(roll);
  const Vec3Lanes left{north, all(0), Neg(east)}, up{east * dip, level, north * dip};
  return {left * upright + up * lean, up * upright - left * lean,
          Vec3Lanes{east * level, Neg(dip), north * level}};
}

HWY_INLINE Axes fitted_axes(const PointLanes& p) {
  const Vec3Lanes along = p[0] + p[1] + p[4] + p[5] - (p[2] + p[3] + p[6] + p[7]);
  const Vec3Lanes across = p[0] + p[2] + p[4] + p[6] - (p[1] + p[3] + p[5] + p[7]);
  const Vec3Lanes x = all(Vec3{1, 0, 0}), z = all(Vec3{0, 0, 1});
  // For a car that is folded flat any frame will do, with enough wobble.
  const Vec3Lanes forward = unit(choose(dot(along, along) > all(1e-6F), along, z));
  const Vec3Lanes base = cross(forward, across),
                  any = cross(forward, choose(Abs(forward.x) < all(0.7F), x, z));
  const Vec3Lanes up = unit(choose(dot(base, base) > all(1e-6F), base, any));
  return {cross(up, forward), up, forward};
}

HWY_INLINE IntLanes coarse(IntLanes fine) {
  return And(fine + ints(1 << (kCoarseShift - 1)), ints(-(1 << kCoarseShift)));
}
HWY_INLINE IntTriple coarse(const IntTriple& v) {
  return {coarse(v[0]), coarse(v[1]), coarse(v[2])};
}

/// The cars of a block that one vector covers.
class Packer {
 public:
  HWY_INLINE Packer(const CarRows& rows, const ShapeRows& shapes, int tick_rate, unsigned first)
      : rows_(rows), shapes_(shapes), first_(first) {
    PointLanes points;
    for (std::size_t i = 0; i < 8; ++i) points[i] = load(rows.points[i], first);
    const Vec3Lanes origin = load(rows.origin, first), centre = load(rows.centre, first);
    const IntTriple position{place(0, origin.x, centre.x), place(1, origin.y, centre.y),
                             place(2, origin.z, centre.z)};
    const Vec3Lanes move =
        load(rows.move, first) * all(static_cast<float>(tick_rate * kVelocitiesPerMetre));
    keep({nearest(move.x, kFastestSteps), nearest(move.y, kFastestSteps),
          nearest(move.z, kFastestSteps)},
         velocity_);

    const Vec3Lanes spin = spin_of(points, rows, first) * all(static_cast<float>(tick_rate));
    Store(spin.x, kFloatTag, spins_.x.data()), Store(spin.y, kFloatTag, spins_.y.data());
    Store(spin.z, kFloatTag, spins_.z.data());

    // The rotation takes the frame that fits the shape to the one that fits the points.
    const Axes now = fitted_axes(points);
    const Axes rest{load(shapes.axes[0], first), load(shapes.axes[1], first),
                    load(shapes.axes[2], first)};
    const IntTriple angles = angles_of(turned(now, {rest[0].x, rest[1].x, rest[2].x}),
                                       turned(now, {rest[0].z, rest[1].z, rest[2].z}));
    measure(coarse(position), coarse(angles), coarse_error_);
    measure(position, angles, fine_error_);
    keep(position, position_);
    keep(angles, angles_);
    keep({steps(rows.throttle, kShownPedalSteps), steps(rows.steer, kShownSteerSteps),
          steps(rows.brake, kShownPedalSteps)},
         controls_);
  }

  HWY_INLINE void store(unsigned lane, PackedCar& car) const {
#pragma GCC unroll 3
    for (std::size_t axis = 0; axis < 3; ++axis) {
      car.motion.position[axis] = position_[axis][lane];
      car.motion.velocity[axis] = static_cast<std::int16_t>(velocity_[axis][lane]);
      car.motion.angles[axis] = static_cast<std::uint16_t>(angles_[axis][lane]);
    }
    car.controls = {
        static_cast<std::int8_t>(controls_[0][lane]), static_cast<std::int8_t>(controls_[1][lane]),
        static_cast<std::int8_t>(controls_[2][lane]), rows_.handbrake[first_ + lane] != 0};
    car.coarse_will_do = coarse_error_[lane] <= kCoarseErrorMetres * kCoarseErrorMetres;
    car.spin = spins_.get(lane);
    car.wobble.points = 0;
    if (!(fine_error_[lane] <= kFineErrorMetres * kFineErrorMetres)) store_wobble(lane, car.wobble);
  }

 private:
  using KeptTriple = std::int32_t[3][kLanes];

  HWY_INLINE static void keep(const IntTriple& values, KeptTriple& kept) {
    for (std::size_t i = 0; i < 3; ++i) StoreU(values[i], kIntTag, kept[i]);
  }

  HWY_INLINE IntLanes steps(const LaneFloats& row, float count) const {
    return nearest(load(row, first_) * all(count), count);
  }

  HWY_INLINE IntLanes place(std::size_t axis, FloatLanes origin, FloatLanes centre) {
    origin_[axis] = ConvertTo(kIntTag, origin) * ints(kPositionsPerMetre);
    return Clamp(origin_[axis] + nearest(centre * all(kPositionsPerMetre), 1e6F),
                 ints(-kFarthestSteps), ints(kFarthestSteps));
  }

  /// Finds the way from where this pose puts each point to where it is, and the square of the
  /// longest.
  HWY_INLINE void measure(const IntTriple& position, const IntTriple& angles, float* error) {
    const Axes axes = axes_of(angles);
    const Vec3Lanes middle =
        Vec3Lanes{floats(position[0] - origin_[0]), floats(position[1] - origin_[1]),
                  floats(position[2] - origin_[2])} *
        all(1.0F / kPositionsPerMetre);
    FloatLanes longest = all(0);
    for (std::size_t i = 0; i < 8; ++i) {
      const Vec3Lanes miss =
          load(rows_.points[i], first_) - middle - turned(axes, load(shapes_.points[i], first_));
      Store(miss.x, kFloatTag, misses_[i].x.data());
      Store(miss.y, kFloatTag, misses_[i].y.data());
      Store(miss.z, kFloatTag, misses_[i].z.data());
      longest = Max(longest, dot(miss, miss));
    }
    StoreU(longest, kFloatTag, error);
  }

  void store_wobble(unsigned lane, Wobble& wobble) const {
    const auto wobble_steps = [](float metres) {
      return static_cast<std::int16_t>(rounded(metres * kWobblesPerMetre, 32'000));
    };
    for (std::size_t i = 0; i < 8; ++i) {
      const Vec3 miss = misses_[i].get(lane);
      if (length_squared(miss) <= kFineErrorMetres * kFineErrorMetres) continue;
      wobble.points |= static_cast<std::uint8_t>(1U << i);
      wobble.offsets[i] = {wobble_steps(miss.x), wobble_steps(miss.y), wobble_steps(miss.z)};
    }
  }

  const CarRows& rows_;
  const ShapeRows& shapes_;
  unsigned first_;
  IntTriple origin_;
  std::array<LaneVectors, 8> misses_;
  LaneVectors spins_;
  KeptTriple position_, velocity_, angles_, controls_;
  float coarse_error_[kLanes], fine_error_[kLanes];
};

inline void pack_block(const CarRows& rows, const ShapeRows& shapes, int tick_rate,
                       const std::array<PackedCar*, kBlockCars>& cars) {
  for (unsigned first = 0; first < kBlockCars; first += kLanes) {
    const Packer packer(rows, shapes, tick_rate, first);
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      if (PackedCar* car = cars[first + lane]) packer.store(lane, *car);
    }
  }
}

inline void set_shape(ShapeRows& rows, unsigned lane, const CarPoints& shape) {
  PointLanes copies;
  for (std::size_t i = 0; i < 8; ++i) {
    rows.points[i].set(lane, shape[i]);
    copies[i] = all(shape[i]);
  }
  const Axes fitted = fitted_axes(copies);
  for (std::size_t i = 0; i < 3; ++i)
    rows.axes[i].set(lane, {GetLane(fitted[i].x), GetLane(fitted[i].y), GetLane(fitted[i].z)});
}

inline PackedMotion pack_motion(const Pose& pose, Vec3 velocity) {
  const IntTriple angles =
      angles_of(all(rotate(pose.rotation, {1, 0, 0})), all(rotate(pose.rotation, {0, 0, 1})));
  const double metres[] = {pose.position.x, pose.position.y, pose.position.z};
  const float speeds[] = {velocity.x, velocity.y, velocity.z};
  PackedMotion motion;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    motion.position[axis] = rounded(metres[axis] * kPositionsPerMetre, kFarthestSteps);
    motion.velocity[axis] =
        static_cast<std::int16_t>(rounded(speeds[axis] * kVelocitiesPerMetre, kFastestSteps));
    motion.angles[axis] = static_cast<std::uint16_t>(GetLane(angles[axis]));
  }
  return motion;
}

}  // namespace pileup::wire::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
