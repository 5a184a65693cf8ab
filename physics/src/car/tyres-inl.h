// Steering, drive, brakes, springs and grip.

HWY_BEFORE_NAMESPACE();
namespace pileup::car::HWY_NAMESPACE {

/// How far the front wheels follow a slide by themselves, which lets a driver catch it.
constexpr float kCaster = 0.7F;
/// The tangent of the widest angle of a front wheel.
constexpr float kWidestLock = 1.2F;

/// A car's own axes and motion at the start of a tick.
struct CarAxes {
  V3 left, up, forward, move;
  V speed;  ///< Along `forward`.
};

/// One wheel through one tick. Pushes add up over the iterations, so that they can be taken back.
struct Tyre {
  V3 normal, along, across;
  V lowest;         ///< dot(normal, point) stays at or above this.
  V along_anchor;   ///< dot(along, point) if the tyre did not roll.
  V across_anchor;  ///< dot(across, point) if it did not slide.
  V lift;           ///< Above where the wheel would touch, at the start of the tick.
  V swing;          ///< The sideways move of a wheel that turns the car in place.
  V spring, friction, drive, brake;
  V stop_push, along_push, across_push;
};

HWY_INLINE V drive_push(Lanes at, const CarBlock& block, V speed) {
  const V throttle = at(block.throttle), reverse = at(block.settings[kReverse]);
  const V most =
      Min(at(block.settings[kDriveForce]), at(block.settings[kPower]) / (Abs(speed) + all(1e-6F)));
  const V room_to_reverse =
      clamp((speed + reverse) / (reverse * all(0.1F) + all(1e-6F)), zero(), all(1));
  return throttle * most * IfThenElse(throttle < zero(), room_to_reverse, all(1));
}

HWY_INLINE void prepare_tyres(Lanes at, const CarBlock& block, const BlockContacts& contacts,
                              const CarAxes& car, Tyre* tyres) {
  const auto& settings = block.settings;
  const V steer = at(block.steer), handbrake = at(block.handbrake), pivot = at(settings[kPivot]);
  const V pivoting = IfThenElseZero(
      pivot > zero(), Max(zero(), all(1) - Abs(car.speed) / (pivot + pivot + all(1e-9F))));
  const bool lame = at.has_any(block.lame);
  const V curvature = Neg(lame ? steer + at(block.harm.pull) : steer) * (all(1) - pivoting) *
                      Min(at(settings[kCurvature]),
                          at(settings[kCornering]) / (car.speed * car.speed + all(1e-12F)));
  const V rear_slide = dot(car.left, at(block.moves[2]) + at(block.moves[3])) * all(0.5F);
  // The second term fades the caster out below about 3 m/s, where a slide has no direction.
  const V ahead = Max(car.speed, zero());
  const V caster = (all(1) - handbrake) * all(kCaster) * rear_slide * ahead /
                   (ahead * ahead + at(settings[kGravityMove]) + all(1e-9F));
  const V lock = within(curvature * at(settings[kWheelbase]) + caster, all(kWidestLock));
  const V inner = within(curvature * at(settings[kHalfTrack]), all(0.6F));
  const V drive = drive_push(at, block, car.speed);
  const V brake = at(block.brake) * at(settings[kBrake]) + at(settings[kRolling]);

  for (int i = 0; i < 4; ++i) {
    const WheelRows& surface = contacts.wheels[i];
    const bool front = i < 2;
    Tyre& tyre = tyres[i];
    tyre.normal = at(surface.normal);
    // Each front wheel aims round the same centre, so that neither scrubs.
    const V3 aim = front
                       ? car.forward * (i == 0 ? all(1) - inner : all(1) + inner) + car.left * lock
                       : car.forward;
    tyre.across = unit(cross(tyre.normal, aim));
    tyre.along = cross(tyre.across, tyre.normal);

    const V3 anchor = at(block.points[i]);
    const V offset = at(surface.offset), height = dot(tyre.normal, anchor) - offset;
    tyre.swing = (front ? Neg(steer) : steer) * pivot * pivoting;
    tyre.along_anchor = dot(tyre.along, anchor);
    tyre.across_anchor = dot(tyre.across, anchor) + tyre.swing;
    // Over a crest, the wheel starts below the plane that it is bound for. One that is below its
    // bump stop for another reason creeps up, which leaves no speed to speak of.
    const V bound_for = dot(tyre.normal, at(block.points[i]) + at(block.moves[i])) - offset;
    tyre.lowest =
        offset + Min(at(settings[kStop]), Max(bound_for, height + at(settings[kGravityMove])));

    tyre.lift = height - at(settings[kReach]);
    V squeeze = at(settings[kReach]) - Max(height, at(settings[kStop]));
    if (lame) squeeze -= at(block.harm.drop[i]);
    const V rising = dot(tyre.normal, at(block.moves[i]));
    tyre.spring = IfThenElseZero(squeeze > zero(), Max(zero(), at(settings[kSpring]) * squeeze -
                                                                   at(settings[kDamper]) * rising));

    tyre.friction = at(surface.grip) * at(settings[front ? kFrontGrip : kRearGrip]);
    const V front_drive = drive * at(settings[kFrontDrive]);
    tyre.drive = front ? front_drive : (drive * all(0.5F) - front_drive) * (all(1) - handbrake);
    tyre.brake = front ? brake : brake + handbrake * at(settings[kHandbrake]) * tyre.friction;
    if (lame) {
      tyre.brake += at(block.harm.drag[i]);
      tyre.friction *= all(1) - at(block.harm.lost_grip[i]);
    }
    tyre.stop_push = tyre.along_push = tyre.across_push = zero();
  }
}

/// One iteration of a tyre: the bump stop, then friction within what the ground pushes with.
HWY_INLINE V3 grip(Tyre& tyre, V3 point, Mask active) {
  const V stop_push = Max(zero(), tyre.stop_push + tyre.lowest - dot(tyre.normal, point));
  const V load = tyre.spring + stop_push, limit = tyre.friction * load, brake = tyre.brake * load;
  const V to_hold = tyre.along_push + tyre.along_anchor - dot(tyre.along, point);
  const V along_push =
      within(clamp(to_hold, tyre.drive - brake, tyre.drive + brake), limit * all(kLengthwiseGrip));
  const V across_push = within(tyre.across_push + tyre.across_anchor - dot(tyre.across, point),
                               Sqrt(limit * limit - along_push * along_push));

  const V more_stop = IfThenElseZero(active, stop_push - tyre.stop_push);
  const V more_along = IfThenElseZero(active, along_push - tyre.along_push);
  const V more_across = IfThenElseZero(active, across_push - tyre.across_push);
  tyre.stop_push += more_stop;
  tyre.along_push += more_along;
  tyre.across_push += more_across;
  return point + (tyre.normal * more_stop + tyre.along * more_along + tyre.across * more_across);
}

/// Rolls a car back toward its wheels while one side of it is off the ground.
/// Returns the cars that it acted on.
HWY_INLINE Mask stabilise(Lanes at, const CarBlock& block, const CarAxes& car, const Tyre* tyres,
                          Mask lying, V3* points) {
  /// Sines of the lean at which it starts, and at which it gives its all.
  constexpr float kLeanFrom = 0.2F, kLeanFull = 0.45F;
  const Mask left_down = Min(tyres[0].lift, tyres[2].lift) < all(kSkin),
             right_down = Min(tyres[1].lift, tyres[3].lift) < all(kSkin);
  const Mask on_left = AndNot(right_down, left_down), on_right = AndNot(left_down, right_down);
  // A car on its side stands on its hull, and then the level is the world's.
  const Mask on_hull = And(lying, car.up.y > all(-0.3F));
  const Mask leaning = Or(Or(on_left, on_right), on_hull);
  if (!any(leaning)) return leaning;

  const auto lean_on = [&](const Tyre& front, const Tyre& rear) HWY_ATTR {
    return IfThenElse(front.lift < rear.lift, dot(car.left, front.normal),
                      dot(car.left, rear.normal));
  };
  const V lean = IfThenElse(on_left, lean_on(tyres[0], tyres[2]),
                            IfThenElse(on_right, lean_on(tyres[1], tyres[3]), car.left.y));
  const V effort =
      clamp((Abs(lean) - all(kLeanFrom)) * all(1 / (kLeanFull - kLeanFrom)), zero(), all(1));
  const V strength = IfThenElseZero(leaning, at(block.settings[kStabiliser]) * effort);
  const V roll = dot(car.up, at(block.moves[0]) + at(block.moves[2]) - at(block.moves[1]) -
                                 at(block.moves[3])) /
                 (all(4) * at(block.settings[kHalfTrack]));
  // It aims for a steady rate, lest the car be thrown over the other way.
  const V wanted = Sqrt(strength * all(0.1F)) * IfThenElse(lean > zero(), all(-1), all(1));
  const V3 turn = car.forward * within(wanted - roll, strength);
  for (int i = 0; i < 8; ++i)
    points[i] = points[i] + cross(turn, at(block.points[i]) - at(block.centre));
  return leaning;
}

}  // namespace pileup::car::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
