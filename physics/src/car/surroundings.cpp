#include "car/surroundings.h"

#include <optional>
#include <utility>

#include "collision/contact_patch.h"
#include "pileup/physics/detail/fastest.h"

namespace pileup::car {
namespace {

/// How far a wheel reaches beyond the edge of a piece, in metres: so that seams are no holes, and
/// where it would otherwise drop.
constexpr std::array kWheelSeams{0.005F, kWidestSeam};
/// A drop of less than this, in metres, is a bump.
constexpr float kEasedDrop = 0.03F;
/// Ground is fine where a box round some of it is shorter than twice this, in metres.
constexpr float kFineGround = 0.4F;

/// Makes the shape's face under the wheel `best`, if it is less than `nearest` below it.
void try_shape(const CarSweep& sweep, int wheel, const NearShape& shape, float dt, float seam,
               WheelSurface& best, float& nearest) {
  const Vec3 middle = shape.pose.position - sweep.origin, arm = sweep.points[wheel] - middle;
  const Vec3 move = sweep.moves[wheel] - (shape.velocity + cross(shape.spin, arm)) * dt;
  // Most shapes near a car are under none of its wheels, or only one.
  const float reach = shape.extent + 2 * seam;
  if (length_squared(cross(arm + move, sweep.axes.up)) > reach * reach) return;
  const Quat to_own = inverse(shape.pose.rotation);
  const Vec3 start = rotate(to_own, arm), end = rotate(to_own, arm + move),
             up = rotate(to_own, sweep.axes.up);
  const auto offer = [&](Vec3 normal, float drop) {
    nearest = drop;
    best = {.body = shape.body,
            .normal = rotate(shape.pose.rotation, normal),
            .grip = shape.grip,
            .move = move};
    best.offset = dot(normal, end - up * drop) + dot(best.normal, middle);
  };
  const collision::Convex& convex = *shape.convex;
  if (convex.round()) {
    const float rise = std::max(0.0F, dot(up, start - end));
    const auto hit = collision::cast_ray(convex, end + up * rise, -up, nearest + rise);
    if (hit && dot(hit->normal, up) >= kRollingCosine) offer(hit->normal, hit->distance - rise);
    return;
  }
  for (const collision::Plane& face : convex.planes) {
    const float upright = dot(face.normal, up);
    if (upright < kRollingCosine || face.height_of(start) < 0) continue;
    const float drop = face.height_of(end) / upright;
    if (drop < nearest && convex.holds(end - up * drop, seam)) offer(face.normal, drop);
  }
}

/// A surface that jumps up under a wheel, as at a kerb, would load its spring for free. So the
/// plane stays where the wheel had it, and slopes up toward the true one: the car pays for the
/// climb with its speed, and is not thrown. Small drops are eased alike, which smooths bumps.
void ease_step(const CarSweep& sweep, int wheel, float last_height, float dt,
               WheelSurface& surface) {
  constexpr float kEasingLength = 0.3F, kLeastStep = 1e-4F;  // m
  constexpr float kSteepestSlope = 0.35F;
  constexpr float kFastestClimb = 1.5F, kCrawl = 0.5F, kFreeClimb = 0.1F;  // m/s
  const Vec3 start = sweep.points[wheel];
  const float height = surface.height_of(start), reach = sweep.params.wheel.reach + kSkin;
  if (last_height == kUnknownHeight) return;
  if (last_height > reach) last_height = std::max(reach, height);
  // A hull that is about to drag is let up, lest it take the tyres' load and strand the car.
  if (height < 3 * kSkin && last_height > height) last_height -= kFreeClimb * dt;
  const float drop = std::min(height - last_height, kEasedDrop);
  if (std::abs(drop) < kLeastStep) return;

  const Vec3 roll = surface.move - surface.normal * dot(surface.normal, surface.move);
  const float run = length(roll);
  const float steepest = std::min(kSteepestSlope, kFastestClimb * dt / (run + 1e-9F));
  // It fades out at a crawl, where the direction of travel flickers.
  const float slope = std::max(drop / (run + kEasingLength), -steepest);
  surface.normal = normalised(surface.normal + roll * (slope / std::max(run, kCrawl * dt)));
  surface.offset = dot(surface.normal, start) - (height - drop);
  surface.eased = std::abs(drop) > 0.002F;
}

}  // namespace

CarSweep::CarSweep(const Fleet& fleet, std::uint32_t car)
    : index(car),
      params(fleet.parameters_of(car)),
      filter(fleet.colliders[car].filter),
      origin(fleet.origin(car)),
      centre(fleet.block_of(car).centre.get(Fleet::lane_of(car))),
      axes(fleet.frame(car)),
      points(fleet.points(car)),
      moves(fleet.moves(car)),
      margin(params.settings[kMargin]) {}

Aabb CarSweep::box() const {
  Vec3 low = centre, high = centre;
  for (int i = 0; i < 8; ++i) {
    low = min(low, points[i] + min(moves[i], {}));
    high = max(high, points[i] + max(moves[i], {}));
  }
  const Aabb hull = Aabb::around(origin, low, high).grown(margin);
  low = high = points[0] + moves[0];
  for (int i = 1; i < 4; ++i)
    low = min(low, points[i] + moves[i]), high = max(high, points[i] + moves[i]);
  return hull.joined(Aabb::around(origin, low, high)
                         .swept(axes.up * -(params.wheel.reach + kHop))
                         .grown(std::max(margin, kFootprint)));
}

unsigned arms_through_ground(const GroundIndex& ground, Position centre, const CarPoints& arms,
                             float beyond) {
  const std::array lanes{simd::Vec3x4::of(arms[0], arms[1], arms[2], arms[3]),
                         simd::Vec3x4::of(arms[4], arms[5], arms[6], arms[7])};
  const Vec3 ahead = normalised({arms[0].x - arms[2].x, 0, arms[0].z - arms[2].z}, {1, 0, 0});
  ground::UprightBox box{centre, {}, ahead.x, ahead.z};
  Vec3 low, high;
  for (const Vec3 arm : arms) low = min(low, box.to_own(arm)), high = max(high, box.to_own(arm));
  const Vec3 middle = (low + high) / 2;
  box.middle += ahead * middle.x + Vec3{-ahead.z * middle.z, middle.y, ahead.x * middle.z};
  box.half = high - middle + Vec3{beyond, beyond, beyond};
  // Where an arm crosses a nearer plane than this, in metres, is lost in rounding.
  constexpr float kClearOfPlane = 0.05F;
  unsigned through = 0;
  const auto try_face = [&](std::uint32_t id) {
    const Vec3 normal = ground.faces[id].normal;
    const Vec3 corner = ground.vertices[ground.faces[id].corners[0]] - centre;
    const float offset = dot(normal, corner), rounding = 1e-6F * length(corner) + 1e-4F;
    const Vec3 toward = normal * std::copysign(1.0F, offset);
    const float away = std::abs(offset) - rounding - beyond;
    const unsigned past =
        simd::bits(lanes[0].along(toward) > away) | simd::bits(lanes[1].along(toward) > away) << 4;
    simd::for_each_bit(away < kClearOfPlane ? 0xFF : past, [&](std::size_t i) {
      const Vec3 crossing = arms[i] * (std::abs(offset) / dot(toward, arms[i]));
      if (away < kClearOfPlane ||
          collision::Triangle3{ground.corners(id, centre), normal}.covers(crossing, 100 * rounding))
        through |= 1U << i;
    });
    return false;
  };
  fastest([&] { ground.all.overlap(box, try_face); });
  return through;
}

bool is_clear_course(const GroundIndex& ground, Position from, Vec3 run, float radius) {
  const Vec3 ahead = normalised({run.x, 0, run.z}, {1, 0, 0});
  const ground::UprightBox course{
      from + run / 2, Vec3{dot(run, ahead), std::abs(run.y), 0} / 2 + Vec3{radius, radius, radius},
      ahead.x, ahead.z};
  return !ground.obstacles.overlap(course, [&](std::uint32_t id) {
    const ground::GroundFace& face = ground.faces[id];
    const float start = dot(face.normal, from - ground.vertices[face.corners[0]]),
                end = start + dot(face.normal, run);
    return std::min(start, end) < radius && std::max(start, end) > -radius;
  });
}

CarPoints hull_corners(const CarParameters& params, const CarPoints& points, const CarFrame& axes) {
  if (params.holds_shape) return points;
  // One that folds is not convex.
  const OrientedBox box = box_round(points, axes);
  CarPoints corners;
  for (int i = 0; i < 8; ++i)
    corners[i] = box.middle + axes.to_world(scaled(corner_side(i), box.half));
  return corners;
}

CarSurroundings::CarSurroundings(const Environment& environment)
    : environment_(environment), cache_(*environment.index) {
  triangles_.reserve(1024);
  shapes_.reserve(256);
  hull_.reserve(), other_.reserve();
}

bool CarSurroundings::meets_obstacle(const CarSweep& sweep,
                                     const std::array<WheelRows, 4>& floors) {
  /// A floor that is less than this above another, in metres, is level with it.
  constexpr float kLevel = 0.0002F;
  const GroundIndex& ground = *environment_.index;
  const unsigned lane = Fleet::lane_of(sweep.index);
  bounds_.set(sweep);
  simd::Float4 walked_drops{};
  for (int i = 0; i < 4; ++i) {
    const Vec3 normal = floors[i].normal.get(lane);
    walked_drops[i] = (dot(normal, sweep.points[i] + sweep.moves[i]) - floors[i].offset[lane]) /
                      dot(normal, sweep.axes.up);
  }
  const auto is_met = [&](std::uint32_t id) {
    const ground::Hazard hazard = ground.hazards[id];
    if (hazard == ground::Hazard::kNone) return false;
    const collision::Triangle3 shape{ground.corners(id, sweep.origin), ground.faces[id].normal};
    const float offset = dot(shape.normal, shape.corners[0]);
    if (hazard == ground::Hazard::kRough) {
      return !bounds_.stays_off(shape.normal, offset, sweep.margin,
                                sweep.params.wheel.reach + kHop) &&
             bounds_.is_near(shape);
    }
    if (bounds_.is_near_hull(shape) && !bounds_.stays_off(shape.normal, offset, sweep.margin, 0))
      return true;
    if (hazard == ground::Hazard::kCrest) return false;
    const simd::Mask4 higher =
        (bounds_.wheel_ends().along(shape.normal) - offset) / dot(shape.normal, sweep.axes.up) <
        walked_drops - kLevel;
    return simd::bits(higher) != 0 && bounds_.is_near(shape) &&
           simd::bits(higher & (bounds_.wheels_beyond(shape) <= kWheelSeams[0])) != 0;
  };
  const ground::UprightBox box = bounds_.box();
  const auto leaves = cache_.leaves_near(sweep.index, box, bounds_.move());
  if (!leaves) return ground.obstacles.overlap(box, is_met);
  return cache_.search(*leaves, ground::TriangleTree::BoxQuery(ground.all, box), is_met);
}

void CarSurroundings::gather(const CarSweep& sweep, std::uint32_t body) {
  fastest([&] { gather_triangles(sweep); });
  shapes_.clear();
  if (body != 0 || !environment_.props->empty())
    environment_.props->find(sweep.box(), sweep.index, sweep.filter, body, shapes_);
}

/// What is listed depends on the cache, so each use of the list makes an exact test of its own.
void CarSurroundings::gather_triangles(const CarSweep& sweep) {
  const GroundIndex& ground = *environment_.index;
  using Query = ground::TriangleTree::BoxQuery;
  bounds_.set(sweep);
  triangles_.clear();
  finds_.fill({simd::all(-kNoSurface), simd::Mask4{}});
  const ground::UprightBox box = bounds_.box();
  const Query all(ground.all, box);
  std::optional<std::array<Query, 5>> parts;
  const auto enter = [&](const ground::TriangleTree::Branch& branch) {
    const unsigned entered = all(branch);
    if ((entered & simd::bits(simd::max(branch.half.x, branch.half.z) < kFineGround)) == 0)
      return entered;
    // On a fine mesh, most of what is under the car is near neither the hull nor a wheel.
    if (!parts) {
      const auto wheel = [&](std::size_t i) { return Query(ground.all, bounds_.wheel_box(i)); };
      parts = {Query(ground.all, bounds_.hull_box()), wheel(0), wheel(1), wheel(2), wheel(3)};
    }
    unsigned near = 0;
    for (const Query& part : *parts) near |= part(branch);
    return entered & near;
  };
  cache_.search(sweep.index, box, bounds_.move(), enter, [&](std::uint32_t id) {
    const collision::Triangle3 shape{ground.corners(id, sweep.origin), ground.faces[id].normal};
    const NearTriangle triangle{id, shape, dot(shape.normal, shape.corners[0])};
    offer_to_wheels(sweep, triangle);
    triangles_.push_back(triangle);
    return false;
  });
}

void CarSurroundings::offer_to_wheels(const CarSweep& sweep, const NearTriangle& triangle) {
  const auto& [id, shape, offset] = triangle;
  const float upright = dot(shape.normal, sweep.axes.up);
  if (std::abs(upright) < kRollingCosine) return;
  const simd::Mask4 from_above =
      (bounds_.wheel_starts().along(shape.normal) - offset) * upright >= 0;
  const simd::Float4 drops = (bounds_.wheel_ends().along(shape.normal) - offset) / upright,
                     beyond = bounds_.wheels_beyond(shape);
  for (std::size_t pass = 0; pass < kWheelSeams.size(); ++pass) {
    WheelFinds& finds = finds_[pass];
    const simd::Mask4 higher = from_above & (beyond <= kWheelSeams[pass]) & (drops < finds.drops);
    finds.drops = higher ? drops : finds.drops;
    finds.triangles =
        higher ? simd::Mask4{} + static_cast<int>(triangles_.size()) : finds.triangles;
  }
}

WheelSurface CarSurroundings::surface_under(const CarSweep& sweep, int wheel,
                                            float last_height) const {
  WheelSurface best;
  float nearest = sweep.params.wheel.reach + kHop + sweep.margin;
  for (std::size_t pass = 0; pass < kWheelSeams.size(); ++pass) {
    try_triangles(sweep, wheel, finds_[pass], best, nearest);
    for (const NearShape& shape : shapes_)
      try_shape(sweep, wheel, shape, environment_.dt, kWheelSeams[pass], best, nearest);
    const bool was_rolling =
        last_height != kUnknownHeight && last_height <= sweep.params.wheel.reach;
    if (!was_rolling ||
        (best.found() && best.height_of(sweep.points[wheel]) < last_height + kEasedDrop))
      break;
  }
  if (best.triangle != ground::kNoTriangle)
    smooth_over_bumps(sweep, sweep.points[wheel] + best.move - sweep.axes.up * nearest, best);
  if (best.found()) ease_step(sweep, wheel, last_height, environment_.dt, best);
  return best;
}

void CarSurroundings::try_triangles(const CarSweep& sweep, int wheel, const WheelFinds& finds,
                                    WheelSurface& best, float& nearest) const {
  if (!(finds.drops[wheel] < nearest)) return;
  nearest = finds.drops[wheel];
  const GroundIndex& ground = *environment_.index;
  const auto& [id, shape, offset] = triangles_[static_cast<std::size_t>(finds.triangles[wheel])];
  const float side = std::copysign(1.0F, dot(shape.normal, sweep.axes.up));
  best = {id,
          0,
          shape.normal * side,
          offset * side,
          ground.grips[ground.faces[id].material],
          sweep.moves[wheel]};
}

void CarSurroundings::smooth_over_bumps(const CarSweep& sweep, Vec3 place,
                                        WheelSurface& surface) const {
  const auto is_under = [&](const std::array<Vec3, 3>& corners) {
    const simd::Vec3x4 away = collision::TriangleLanes::lanes_of(corners) - place;
    const simd::Float4 squared = away.x * away.x + away.y * away.y + away.z * away.z;
    return simd::bits(squared < 2 * kFootprint * kFootprint) == simd::kEveryLane &&
           simd::bits(squared < kFootprint * kFootprint) != 0;
  };
  const auto is_close = [&](const NearTriangle& triangle) {
    return length_squared(triangle.shape.corners[0] - place) < 2 * kFootprint * kFootprint &&
           is_under(triangle.shape.corners);
  };
  if (!is_close(*std::ranges::find(triangles_, surface.triangle, &NearTriangle::id))) return;
  Vec3 sum;
  for (const NearTriangle& triangle : triangles_) {
    if (!is_close(triangle)) continue;
    const auto& [a, b, c] = triangle.shape.corners;
    const float upright = dot(triangle.shape.normal, sweep.axes.up);
    if (std::abs(upright) < kRollingCosine) continue;
    sum += cross(b - a, c - a) * (upright < 0 ? -1.0F : 1.0F);
  }
  surface.normal = normalised(sum);
  surface.offset = dot(surface.normal, place);
}

bool CarSurroundings::hull_meets_anything(const CarSweep& sweep) {
  if (std::ranges::any_of(shapes_, [](const NearShape& shape) { return shape.body != 0; }))
    return true;
  // The smallest wheels hold the hull nearer to the road than the usual margin.
  const float margin =
      sweep.margin - std::max(0.0F, sweep.params.settings[kMargin] - sweep.params.wheel.stop / 2);
  collision::Sweep path;
  bool has_hull = false;
  const auto meets_other = [&] {
    if (!std::exchange(has_hull, true)) {
      hull_.set_hexahedron(hull_corners(sweep.params, sweep.points, sweep.axes));
      path.motion = mass_mean(sweep.moves, sweep.params.bottom_mass);
      for (const Vec3 move : sweep.moves)
        path.margin = std::max(path.margin, length_squared(move - path.motion));
      path.margin = margin + std::sqrt(path.margin);
    }
    return collision::find_separation(other_, hull_, path.motion, path.margin).after(path.motion) <=
           path.margin;
  };
  for (const auto& [id, shape, offset] : triangles_) {
    if (bounds_.stays_off(shape.normal, offset, margin, 0) || !bounds_.is_near_hull(shape))
      continue;
    other_.set_triangle(shape);
    if (meets_other()) return true;
  }
  for (const NearShape& shape : shapes_) {
    if (shape.underfoot) continue;
    other_.place(*shape.convex, shape.pose.rotation, shape.pose.position - sweep.origin);
    const auto parts = [&](const collision::Plane& plane) {
      return plane.height_of(sweep.centre) > 0 &&
             bounds_.stays_off(plane.normal, plane.offset, margin, 0);
    };
    if (std::ranges::none_of(other_.planes, parts) && meets_other()) return true;
  }
  return false;
}

float CarSurroundings::free_share(const CarSweep& sweep, int point) const {
  const Vec3 start = sweep.points[point], move = sweep.moves[point];
  float share = 1;
  for (const auto& [id, shape, offset] : triangles_) {
    const float before = dot(shape.normal, start) - offset,
                after = before + dot(shape.normal, move);
    // A point that went the way of its centre has come back, and is left to.
    if (before * after >= 0 ||
        (std::abs(before) <= 0.001F && after * (dot(shape.normal, sweep.centre) - offset) > 0))
      continue;
    if (!shape.covers(start + move * (before / (before - after)), kLastResort) ||
        !bounds_.is_near_hull(shape))
      continue;
    share =
        std::min(share, std::max(0.0F, std::abs(before) - kLastResort) / std::abs(before - after));
  }
  return share;
}

}  // namespace pileup::car
