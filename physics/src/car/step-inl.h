// One tick of the cars. Tyres and ground are resolved inside every relaxation iteration: run one
// after the other, a braked car creeps downhill.

HWY_BEFORE_NAMESPACE();
namespace pileup::car::HWY_NAMESPACE {

HWY_INLINE V3 gravity_and_drag(Lanes at, const CarBlock& block, const CarAxes& car) {
  const auto& settings = block.settings;
  V3 pull = car.move * Neg(Min(at(settings[kDrag]) * Sqrt(dot(car.move, car.move)), all(0.5F)));
  pull.y -= at(settings[kGravityMove]);
  return pull;
}

/// Downforce comes from the air under the car, so there is none in flight. Returns the cars that
/// get it.
HWY_INLINE Mask press_down(Lanes at, const CarBlock& block, const CarAxes& car, const Tyre* tyres,
                           V3* points) {
  const auto& settings = block.settings;
  const Mask low =
      Min(Min(tyres[0].lift, tyres[1].lift), Min(tyres[2].lift, tyres[3].lift)) < all(kHop / 2);
  const V pressure = IfThenElseZero(low, car.speed * car.speed);
  // The cap keeps it from feeding on its own speed.
  const V most = at(settings[kGravityMove]) * all(10);
  const V3 front = car.up * Min(pressure * at(settings[kDownforceFront]), most);
  const V3 rear = car.up * Min(pressure * at(settings[kDownforceRear]), most);
  for (int i = 0; i < 4; ++i) points[i] = points[i] - (i < 2 ? front : rear);
  return low;
}

/// Asks for the next block, a few cache lines at a time, while this one keeps the processor busy.
/// Large worlds would otherwise wait on memory for half of their time.
class Prefetcher {
 public:
  Prefetcher(const CarBlock& block, Lanes at)
      : next_(reinterpret_cast<std::uintptr_t>(&block + 1) + at.first * kBytesPerCar),
        end_(next_ + kWidth * kBytesPerCar) {}

  HWY_INLINE void fetch_some() {
    for (unsigned i = 0; i < (kWidth + 7) / 8; ++i) {
      __builtin_prefetch(reinterpret_cast<const void*>(std::min(next_, end_)), 0, 2);
      next_ += sizeof(LaneFloats);
    }
  }

 private:
  static constexpr std::size_t kBytesPerCar = kBusyBlockBytes / kBlockCars;
  std::uintptr_t next_, end_;
};

/// One pass over the lines. (rest^2 - d^2) / (rest^2 + d^2) stands for (rest - d) / d: it needs no
/// square root, agrees near rest, and stays bounded in a crash.
template <bool kSparse>
HWY_INLINE void relax(Lanes at, const CarBlock& block, V gain, V3* points, Prefetcher& ahead) {
  const V top_gain = gain * (all(8) * at(block.settings[kBottomShare])),
          bottom_gain = gain + gain - top_gain;
#pragma GCC unroll 28
  for (int line = 0; line < kLineCount; ++line) {
    const int a = kLines[line].a, b = kLines[line].b;
    ahead.fetch_some();
    const V3 span = points[a] - points[b];
    const V rest = at(block.rest_squared[line]), squared = dot(span, span);
    V error = (rest - squared) / (rest + squared);
    if constexpr (kSparse) error = error * at(block.has_line[line]);
    if ((a < 4) == (b < 4)) {
      const V3 fix = span * (error * gain);
      points[a] = points[a] + fix;
      points[b] = points[b] - fix;
    } else {
      points[a] = points[a] + span * (error * bottom_gain);
      points[b] = points[b] - span * (error * top_gain);
    }
  }
}

static HWY_NOINLINE void relax_sparse(Lanes at, const CarBlock& block, const V& gain, V3* points) {
  Prefetcher ahead(block, at);
  relax<true>(at, block, gain, points, ahead);
}

/// Relaxation eats spin. Gives a car that touched nothing its angular momentum back.
static HWY_NOINLINE void restore_spin(Lanes at, const CarBlock& block, const CarAxes& car,
                                      const Mask& flying, const V3* points, V3* moves) {
  const V bottom_share = at(block.settings[kBottomShare]), inertia = at(block.settings[kInertia]);
  V3 lost[8];
  for (int i = 0; i < 8; ++i)
    lost[i] =
        cross(at(block.points[i]) - at(block.centre), at(block.moves[i]) * inertia - moves[i]);
  const V3 momentum = mean_by_mass(lost, bottom_share), resists = at(block.moments);
  const V3 spin = (car.left * (dot(car.left, momentum) / resists.x) +
                   car.up * (dot(car.up, momentum) / resists.y) +
                   car.forward * (dot(car.forward, momentum) / resists.z)) *
                  IfThenElseZero(flying, all(1));
  const V3 centre = mean_by_mass(points, bottom_share);
  // But no more than its energy, or a tumbling car would drift toward its quickest axis.
  V room = zero(), wanted = all(1e-20F);
  const V3 drift = mean_by_mass(moves, bottom_share);
  V3 added[8];
  for (int i = 0; i < 8; ++i) {
    const V weight = i < 4 ? bottom_share : all(0.25F) - bottom_share;
    const V3 before = (at(block.moves[i]) - car.move) * inertia, now = moves[i] - drift;
    added[i] = cross(spin, points[i] - centre);
    room += weight * (dot(before, before) - dot(now, now));
    wanted += weight * dot(added[i], now + now + added[i]);
  }
  const V share = IfThenElse(wanted > Max(room, zero()), Max(room, zero()) / wanted, all(1));
  for (int i = 0; i < 8; ++i) moves[i] = moves[i] + added[i] * share;
}

HWY_INLINE CarAxes axes_of(Lanes at, const CarBlock& block) {
  CarAxes car{.up = at(block.up), .forward = at(block.forward), .move = at(block.move)};
  car.left = cross(car.up, car.forward);
  car.speed = dot(car.move, car.forward);
  return car;
}

static void find_forces(const CarBlock& block, const BlockContacts& contacts, unsigned lane,
                        bool on_hull, ForceRows& forces) {
  const Lanes at{lane / kWidth * kWidth};
  const CarAxes car = axes_of(at, block);
  V3 pulls[8];
  Tyre tyres[4];
  const V3 pull = gravity_and_drag(at, block, car);
  for (int i = 0; i < 8; ++i)
    pulls[i] = at(block.moves[i]) * (at(block.settings[kInertia]) - all(1)) + pull;
  prepare_tyres(at, block, contacts, car, tyres);
  press_down(at, block, car, tyres, pulls);
  stabilise(at, block, car, tyres, all(on_hull ? 1 : 0) > zero(), pulls);
  for (int i = 0; i < 8; ++i) at.store(forces.pulls[i], pulls[i]);
  for (int i = 0; i < 4; ++i) {
    TyreRows& rows = forces.tyres[i];
    at.store(rows.along, tyres[i].along), at.store(rows.across, tyres[i].across);
    at.store(rows.swing, tyres[i].swing), at.store(rows.drive, tyres[i].drive);
    at.store(rows.brake, tyres[i].brake), at.store(rows.friction, tyres[i].friction);
  }
}

HWY_INLINE LaneSet step_lanes(Lanes at, CarBlock& block, BlockContacts& contacts) {
  const CarAxes car = axes_of(at, block);
  V3 points[8];
  Tyre tyres[4];
  const V3 pull = gravity_and_drag(at, block, car);
  for (int i = 0; i < 8; ++i)
    points[i] = at(block.points[i]) + (at(block.moves[i]) * at(block.settings[kInertia]) + pull);
  prepare_tyres(at, block, contacts, car, tyres);
  for (int i = 0; i < 4; ++i) points[i] = points[i] + tyres[i].normal * tyres[i].spring;
  const Mask pressed = press_down(at, block, car, tyres, points);
  const Mask righted = stabilise(at, block, car, tyres, hn::FirstN(Tag(), 0), points);

  Prefetcher ahead(block, at);
  const V iterations = at(block.settings[kIterations]);
  for (V done = zero(); any(done < iterations); done += all(1)) {
    const Mask active = done < iterations;
    const V gain = IfThenElseZero(active, at(block.settings[kGain]));
    if (at.has_any(block.sparse)) {
      relax_sparse(at, block, gain, points);
    } else {
      relax<false>(at, block, gain, points, ahead);
    }
    for (int i = 0; i < 4; ++i) points[i] = grip(tyres[i], points[i], active);
  }

  V grounded = zero();
  for (int i = 0; i < 4; ++i) {
    const Tyre& tyre = tyres[i];
    const V load = tyre.spring + tyre.stop_push;
    grounded += IfThenElseZero(load > zero(), all(static_cast<float>(1 << i)));
    at.store(block.heights[i], dot(tyre.normal, points[i]) - at(contacts.wheels[i].offset));
  }

  V3 moves[8];
  for (int i = 0; i < 8; ++i) moves[i] = points[i] - at(block.points[i]);
  const Mask flying = AndNot(Or(pressed, righted), grounded == zero());
  if ((at.where(flying) & block.alive) != 0) restore_spin(at, block, car, flying, points, moves);
  at.store(block.grounded, grounded);
  V surprise = zero();
  for (int i = 0; i < 8; ++i) {
    const V3 change = moves[i] - at(block.moves[i]);
    surprise = Max(surprise, dot(change, change));
    at.store(contacts.starts[i], at(block.points[i]));
    at.store(block.points[i], points[i]);
    at.store(block.moves[i], moves[i]);
  }
  const V margin =
      Min(at(block.settings[kMargin]) - all(kSkin), at(block.settings[kStop]) * all(0.5F));
  return at.where(surprise > margin * margin);
}

static LaneSet step(CarBlock& block, BlockContacts& contacts) {
  LaneSet surprised = 0;
  for (Lanes at{0}; at.first < kBlockCars; at.first += kWidth) {
    if (at.has_any(block.alive)) surprised |= step_lanes(at, block, contacts);
  }
  return surprised & block.alive;
}

}  // namespace pileup::car::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
