// What follows from a car's points, worked out once a tick for all who need it.

HWY_BEFORE_NAMESPACE();
namespace pileup::car::HWY_NAMESPACE {

/// Moves the origin by whole metres. Far from it, floats are too coarse for a gentle push.
HWY_INLINE void shift_origin(Lanes at, CarBlock& block, V3 shift) {
  at.store(block.origin, at(block.origin) + shift);
  at.store(block.expected, at(block.expected) - shift);
  for (FloorRows& floor : block.floors) {
    at.store(floor.height.c, at(floor.height, shift) - shift.y);
    at.store(floor.u.c, at(floor.u, shift));
    at.store(floor.v.c, at(floor.v, shift));
  }
}

/// Waits until the centre is well past the half metre, so that it never shifts straight back.
HWY_INLINE V shift_toward(V centre) {
  return IfThenElseZero(Abs(centre) > all(kOriginLag), whole(centre));
}

static void apply_kicks(CarBlock& block, const KickRows& kicks) {
  for (Lanes at{0}; at.first < kBlockCars; at.first += kWidth) {
    if (!at.has_any(kicks.lanes)) continue;
    const V3 kick = at(kicks.move), spin = at(kicks.spin), centre = at(block.centre),
             shift = at(kicks.shift);
    for (int i = 0; i < 8; ++i) {
      at.store(block.moves[i],
               at(block.moves[i]) + (kick + cross(spin, at(block.points[i]) - centre)));
      at.store(block.points[i], at(block.points[i]) + shift);
    }
    at.store(block.centre, centre + shift);
    at.store(block.move, at(block.move) + kick);
  }
}

/// As cell_of(), for an origin.
HWY_INLINE V cell_index(V origin) {
  return whole((origin - all((kCellSize - 1) / 2)) * all(1 / kCellSize));
}

/// The least volume that three edges span at any corner. A mirrored box satisfies all 28 lines,
/// but makes this negative.
HWY_INLINE V least_corner(const V3* p) {
  V least = all(1e30F);
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i)
    least =
        Min(least, dot(cross(p[i & ~2] - p[i | 2], p[i & ~1] - p[i | 1]), p[i | 4] - p[i & ~4]));
  return least;
}

static BlockSummary summarise(CarBlock& block, float limit) {
  BlockSummary summary;
  V longest = zero();
  for (Lanes at{0}; at.first < kBlockCars; at.first += kWidth) {
    if (!at.has_any(block.alive)) continue;
    const V bottom_share = at(block.settings[kBottomShare]);
    V3 p[8], moves[8];
    V travel = zero();
    for (int i = 0; i < 8; ++i) {
      p[i] = at(block.points[i]);
      moves[i] = at(block.moves[i]);
      travel = Max(travel, dot(moves[i], moves[i]));
    }
    const V3 mean = mean_by_mass(p, bottom_share), move = mean_by_mass(moves, bottom_share);
    const V3 shift{shift_toward(mean.x), shift_toward(mean.y), shift_toward(mean.z)};
    const V3 before = at(block.origin), after = before + shift;
    shift_origin(at, block, shift);
    for (int i = 0; i < 8; ++i) {
      p[i] = p[i] - shift;
      at.store(block.points[i], p[i]);
    }
    // From the shifted points, so that summarising twice changes nothing.
    const V3 centre = mean_by_mass(p, bottom_share);

    const V3 length = (p[0] + p[1]) - (p[2] + p[3]), width = (p[0] + p[2]) - (p[1] + p[3]);
    const V3 base = cross(length, width);
    at.store(block.centre, centre);
    at.store(block.move, move);
    at.store(block.forward, unit(length));
    at.store(block.up, unit(base));
    at.store(block.travel, Sqrt(travel));

    const V3 stray = centre + move - (at(block.expected) + at(block.bound_move));
    block.strayed |= at.where(dot(stray, stray) > all(0.8F * kSlack * kSlack));
    summary.left_cell |= at.where(Or(cell_index(before.x) != cell_index(after.x),
                                     cell_index(before.z) != cell_index(after.z)));
    summary.crushed |= at.where(least_corner(p) < at(block.settings[kLeastVolume]));
    summary.too_fast |= at.where(travel > all(limit * limit));
    const V edge = all(static_cast<float>(kWorldLimit));
    const Mask inside = And(And(Abs(after.x) <= edge, Abs(after.y) <= edge), Abs(after.z) <= edge);
    const Mask sound = And(inside, dot(move, move) + dot(base, base) < all(1e18F));
    summary.bad |= at.where(Not(sound));
    longest = Max(longest, IfThenElseZero(sound, travel));
  }
  block.stale = false;
  return {summary.left_cell & block.alive, summary.crushed & block.alive,
          summary.too_fast & block.alive, summary.bad & block.alive,
          std::min(limit, std::sqrt(GetLane(MaxOfLanes(Tag(), longest))))};
}

}  // namespace pileup::car::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
