// Wheels on the floor that they walk: the fast way to meet the ground.

HWY_BEFORE_NAMESPACE();
namespace pileup::car::HWY_NAMESPACE {

HWY_INLINE Mask is_off_floor(Lanes at, const FloorRows& floor, V3 point) {
  const V u = at(floor.u, point), v = at(floor.v, point);
  return Min(Min(u, v), all(1) - u - v) < all(-ground::kEdgeTolerance);
}

static std::array<LaneSet, 4> find_crossings(const CarBlock& block) {
  std::array<LaneSet, 4> crossing{};
  for (Lanes at{0}; at.first < kBlockCars; at.first += kWidth) {
    if (!at.has_any(block.alive)) continue;
    for (int i = 0; i < 4; ++i) {
      const V3 ahead = at(block.points[i]) + at(block.moves[i]);
      crossing[i] |= at.where(is_off_floor(at, block.floors[i], ahead)) & block.alive;
    }
  }
  return crossing;
}

static LaneSet stand_on_floors(CarBlock& block, BlockContacts& contacts) {
  /// A wheel that would go further past its bump stop is a crash landing.
  constexpr float kHardLanding = 0.08F;
  LaneSet unsure = 0;
  for (Lanes at{0}; at.first < kBlockCars; at.first += kWidth) {
    if (!at.has_any(block.alive)) continue;
    const V lowest = Max(at(block.settings[kStop]) - all(kHardLanding), all(0.9F * kSkin));
    const V highest = at(block.settings[kReach]) + all(kHop);
    const V3 up = at(block.up);
    const V3 centre = at(block.centre) + at(block.move);
    const V radius = at(block.settings[kRadius]);
    V margin = all(1);  // Negative once any check fails.
    for (int i = 0; i < 4; ++i) {
      const FloorRows& floor = block.floors[i];
      const V slope_x = at(floor.height.a), slope_z = at(floor.height.b);
      const V level = all(1) / Sqrt(all(1) + slope_x * slope_x + slope_z * slope_z);
      const V3 normal{Neg(slope_x * level), level, Neg(slope_z * level)};
      const V offset = at(floor.height.c) * level;
      at.store(contacts.wheels[i].normal, normal);
      at.store(contacts.wheels[i].offset, offset);
      at.store(contacts.wheels[i].grip, at(floor.grip));

      const V3 hub = at(block.points[i]) + at(block.moves[i]),
               top = at(block.points[i + 4]) + at(block.moves[i + 4]);
      const V wheel = dot(normal, hub) - offset, roof = dot(normal, top) - offset;
      // A car that is stretched beyond its radius may reach obstacles that its swept bound left
      // out.
      margin = Min(margin, radius * radius - Max(dot(hub - centre, hub - centre),
                                                 dot(top - centre, top - centre)));
      margin = Min(margin, Min(Min(wheel - lowest, highest - wheel),
                               Min(roof - all(0.2F), dot(normal, up) - all(0.8F))));
    }
    unsure |= at.where(margin < zero());

    const V3 expected = at(block.expected) + at(block.bound_move);
    const V3 stray = centre - expected;
    at.store(block.expected, expected);
    block.strayed |= at.where(dot(stray, stray) > all(kSlack * kSlack));
  }
  return unsure & block.alive;
}

}  // namespace pileup::car::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
