#include "collision/static_collider.h"

#include <algorithm>

#include "pileup/physics/detail/fastest.h"

namespace pileup::collision {
namespace {

/// Pieces this near to a place, in metres, meet there.
constexpr float kMeeting = 0.006F;
/// A path is turned by this many surfaces, as in the corner of a room.
constexpr int kMostSlides = 2;
/// The cosine within which patches are merged.
constexpr float kSameNormal = 0.9995F;

/// The direction in which these vertices rise most steeply above the plane through `place`, if they
/// do by more than rounding.
std::optional<Vec3> steepest_rise(std::span<const Vec3> vertices, Vec3 place, Vec3 normal,
                                  float least_slope) {
  std::optional<Vec3> steepest;
  for (const Vec3 vertex : vertices) {
    const float rise = dot(normal, vertex - place) - 0.0005F;
    if (rise <= 0) continue;
    const float run = length(vertex - place);
    if (rise > least_slope * run) least_slope = rise / run, steepest = (vertex - place) / run;
  }
  return steepest;
}

constexpr float kFlatSlope = 0.003F;
/// A piece that stands out of another this steeply makes a true corner with it, not a seam.
constexpr float kCornerSlope = 0.35F;

Vec3 nearest_on(const Triangle3& triangle, Vec3 place) {
  if (triangle.covers(place, 0))
    return place - triangle.normal * dot(triangle.normal, place - triangle.corners[0]);
  Vec3 nearest = triangle.corners[0];
  for (std::size_t i = 0; i < 3; ++i) {
    const Vec3 from = triangle.corners[i], to = triangle.corners[(i + 1) % 3];
    const Vec3 spot = lerp(from, to, closest_fractions(from, to, place, place)[0]);
    if (length_squared(spot - place) < length_squared(nearest - place)) nearest = spot;
  }
  return nearest;
}

float least_gap(const ContactPatch& contact) {
  return dot(contact.normal, contact.points[0].on_b - contact.points[0].on_a);
}

}  // namespace

StaticCollider::StaticCollider() : solids_(16) {
  for (Convex* convex : {&prism_, &swept_}) convex->reserve();
  for (Convex& solid : solids_) solid.reserve();
  pieces_.reserve(1024), found_.reserve(1024), alike_.reserve(RestingFace::kMostPoints);
}

void StaticCollider::add(const Triangle3& triangle, const StaticMaterial& material) {
  pieces_.push_back({triangle, -1, material});
}

void StaticCollider::add(const Convex& solid, Quat rotation, Vec3 offset,
                         const StaticMaterial& material) {
  if (solids_used_ == solids_.size()) solids_.emplace_back().reserve();
  solids_[solids_used_].place(solid, rotation, offset);
  pieces_.push_back({{}, static_cast<int>(solids_used_++), material});
}

std::span<const Vec3> StaticCollider::vertices_of(const StaticPiece& piece) const {
  if (piece.solid < 0) return piece.triangle.corners;
  return solids_[static_cast<std::size_t>(piece.solid)].vertices;
}

std::span<const StaticPatch> StaticCollider::collide(const Convex& shape, Sweep sweep) {
  count_ = 0;
  if (fastest([&] { return collide_resting(shape, sweep); })) return {patches_.data(), count_};
  for (int slides = 0;; ++slides) {
    found_.clear();
    for (const StaticPiece& piece : pieces_) {
      const ContactPatch contact = collide(piece, shape, sweep);
      if (contact.count != 0) found_.push_back({contact, piece.material});
    }
    // A straight path runs on through the first surface that it meets, into things that lie behind
    // it. So the path is bent along that surface, and tried again.
    const StaticPatch* first = nullptr;
    float soonest = 1, overshoot = 0;
    for (const StaticPatch& patch : found_) {
      const float gap = std::max(least_gap(patch.contact), 0.0F),
                  closing = -dot(patch.contact.normal, sweep.motion);
      if (closing - gap > kSlop / 2 && gap < soonest * closing)
        first = &patch, soonest = gap / closing, overshoot = closing - gap;
    }
    const bool last = first == nullptr || pieces_.size() == 1 || slides == kMostSlides;
    for (const StaticPatch& patch : found_) {
      if (last || dot(patch.contact.normal, first->contact.normal) > kSameNormal) merge(patch);
    }
    if (last) return {patches_.data(), count_};
    sweep.motion += first->contact.normal * overshoot;
  }
}

bool StaticCollider::collide_resting(const Convex& shape, const Sweep& sweep) {
  if (solids_used_ != 0 || pieces_.empty()) return false;
  const auto& [corners, normal] = pieces_[0].triangle;
  if (!resting_.start(shape, dot(normal, shape.centre - corners[0]) < 0 ? -normal : normal, sweep))
    return false;
  for (int pass = 0; pass == 0 || (pass == 1 && resting_.advance()); ++pass) {
    for (std::uint32_t i = 0; i < pieces_.size(); ++i) {
      if (!resting_.add(pieces_[i].triangle, i)) return false;
    }
    if (!resting_.finish()) return false;
  }

  // Each patch takes the normal of the deepest point that is left.
  using RestingPoint = RestingFace::RestingPoint;
  for (std::span<RestingPoint> left = resting_.points();
       !left.empty() && count_ < patches_.size();) {
    const RestingPoint deepest = *std::ranges::min_element(left, {}, &RestingPoint::gap);
    StaticPatch& patch = patches_[count_++];
    patch.contact.normal = deepest.normal;
    patch.material = pieces_[deepest.piece].material;
    std::size_t others = 0;
    alike_.clear();
    for (const RestingPoint& point : left) {
      if (dot(point.normal, deepest.normal) < kSameNormal) {
        left[others++] = point;
        continue;
      }
      alike_.push_back(point.point);
      const StaticMaterial& material = pieces_[point.piece].material;
      if (material.friction > patch.material.friction) patch.material = material;
    }
    choose_points(patch.contact, alike_);
    left = left.first(others);
  }
  return true;
}

ContactPatch StaticCollider::collide(const StaticPiece& piece, const Convex& shape,
                                     const Sweep& sweep) {
  const bool flat = piece.solid < 0;
  const Convex& convex = flat ? prism_ : solids_[static_cast<std::size_t>(piece.solid)];
  std::optional<std::size_t> face;
  if (flat) {
    const Triangle3& triangle = piece.triangle;
    face = dot(triangle.normal, shape.centre - triangle.corners[0]) >= 0 ? 0 : 1;
    const Vec3 up = *face == 0 ? triangle.normal : -triangle.normal;
    if (Separation{up, shape.lowest(up) - dot(up, triangle.corners[0])}.after(sweep.motion) >
        sweep.margin)
      return {};
    prism_.set_triangle(triangle);
  }
  swept_ = shape;
  SweptPair swept(convex, swept_, sweep);
  const std::optional<Separation> gap = swept.approach();
  if (!gap) return {};
  const auto on_face = [&](std::size_t index, const ContactPatch& contact) {
    return is_buried(piece, convex, index, contact, shape.centre) ? ContactPatch{} : contact;
  };

  ContactPatch contact = swept.at(*gap);
  for (std::size_t i = 0; i < (flat ? 2 : convex.planes.size()); ++i) {
    if (dot(convex.planes[i].normal, contact.normal) < 0.99995F) continue;
    // A triangle's far side holds nothing: the shape's middle is on this one.
    if (!flat || i == face) return on_face(i, contact);
    contact.count = 0;
  }
  if (contact.count != 0) {
    // An edge or a corner pushes only in a direction in which the surface does not go on.
    const Vec3 place =
        flat ? nearest_on(piece.triangle, contact.points[0].on_a) : contact.points[0].on_a;
    const std::optional<Vec3> onward =
        goes_on_from_edge(piece, place, contact.normal, shape.centre);
    if (!onward) return contact;
    if (const float lean = dot(contact.normal, *onward); lean < 0.3F) {
      contact.normal = normalised(contact.normal - *onward * lean);
      if (!goes_on_from_edge(piece, place, contact.normal, shape.centre)) return contact;
    }
    float least_lean = 1;
    for (std::size_t i = 0; !flat && i < convex.planes.size(); ++i) {
      const Plane& plane = convex.planes[i];
      const float lean = std::abs(dot(plane.normal, *onward));
      if (plane.height_of(place) > -kMeeting && plane.height_of(shape.centre) > 0 &&
          lean < least_lean)
        least_lean = lean, face = i;
    }
  }
  if (!face) return {};
  // It is a seam, so the face beside it does the pushing. Points far deeper than the true overlap
  // belong to a shape that is beside the piece.
  const Separation along_face{.normal = convex.planes[*face].normal,
                              .feature = Separation::Feature::kFaceOfA,
                              .face = static_cast<std::uint8_t>(*face)};
  return on_face(*face, swept.on_face(along_face, 2 * std::min(gap->distance, 0.0F) - 0.03F));
}

/// The piece's surface at `place`, if it is there and lies across `normal`, facing `viewpoint`.
std::optional<Plane> StaticCollider::surface_at(const StaticPiece& piece, Vec3 place, Vec3 normal,
                                                Vec3 viewpoint) const {
  if (piece.solid < 0) {
    const Triangle3& triangle = piece.triangle;
    const Plane plane{triangle.normal, dot(triangle.normal, triangle.corners[0])};
    if (std::abs(plane.height_of(place)) > kMeeting || !triangle.covers(place, kMeeting))
      return std::nullopt;
    return plane.height_of(viewpoint) >= 0 ? plane : Plane{-plane.normal, -plane.offset};
  }
  const Convex& solid = solids_[static_cast<std::size_t>(piece.solid)];
  if (!solid.holds(place, kMeeting)) return std::nullopt;
  // Of the faces in view, the nearest to the place; but not one that only backs on to it.
  std::optional<Plane> nearest;
  for (const Plane& plane : solid.planes) {
    if (plane.height_of(viewpoint) > 0 && dot(plane.normal, normal) > -0.7F &&
        (!nearest || plane.height_of(place) > nearest->height_of(place)))
      nearest = plane;
  }
  return nearest;
}

/// Whether a face lies wholly behind a neighbour's surface, as where two boxes abut.
bool StaticCollider::is_buried(const StaticPiece& piece, const Convex& convex, std::size_t face,
                               const ContactPatch& contact, Vec3 viewpoint) const {
  for (const StaticPiece& other : pieces_) {
    if (&other == &piece ||
        (other.solid < 0 && std::abs(dot(other.triangle.normal, contact.normal)) > 0.7F))
      continue;
    for (const PatchPoint& point : std::span(contact.points).first(contact.count)) {
      const std::optional<Plane> surface = surface_at(other, point.on_a, contact.normal, viewpoint);
      if (!surface || dot(surface->normal, contact.normal) > 0.7F) continue;
      const auto is_behind = [&](std::uint8_t corner) {
        return surface->height_of(convex.vertices[corner]) <= kSlop;
      };
      if (std::ranges::all_of(convex.topology->faces[face], is_behind) &&
          steepest_rise(vertices_of(other), point.on_a, contact.normal, kFlatSlope))
        return true;
    }
  }
  return false;
}

/// The direction in which the surface goes on from a place on the piece's edge, toward `normal`.
std::optional<Vec3> StaticCollider::goes_on_from_edge(const StaticPiece& piece, Vec3 place,
                                                      Vec3 normal, Vec3 viewpoint) const {
  const auto round = [&](const StaticPiece& which) -> const Convex* {
    const Convex* solid =
        which.solid < 0 ? nullptr : &solids_[static_cast<std::size_t>(which.solid)];
    return solid != nullptr && solid->round() ? solid : nullptr;
  };
  if (round(piece) == nullptr) {
    if (const auto own = steepest_rise(vertices_of(piece), place, normal, kFlatSlope)) return own;
  }
  for (const StaticPiece& other : pieces_) {
    if (&other == &piece) continue;
    if (const Convex* rail = round(other)) {
      if (round(piece) != nullptr && rail->holds(place, kMeeting) &&
          rail->lowest(-normal) + dot(normal, place) < -kMeeting)
        return normal;
      continue;
    }
    const std::optional<Plane> surface = surface_at(other, place, normal, viewpoint);
    if (!surface) continue;
    const Vec3 foot = place - surface->normal * surface->height_of(place);
    const auto onward = steepest_rise(vertices_of(other), foot, normal, kFlatSlope);
    if (onward && round(piece) == nullptr &&
        !steepest_rise(vertices_of(piece), foot + surface->normal * kSlop, surface->normal,
                       kCornerSlope))
      return onward;
  }
  return std::nullopt;
}

void StaticCollider::merge(const StaticPatch& patch) {
  const std::span<StaticPatch> kept(patches_.data(), count_);
  for (StaticPatch& other : kept) {
    if (dot(other.contact.normal, patch.contact.normal) < kSameNormal) continue;
    widen(other.contact, patch.contact);
    if (patch.material.friction > other.material.friction) other.material = patch.material;
    return;
  }
  if (count_ < patches_.size()) {
    patches_[count_++] = patch;
    return;
  }
  StaticPatch& farthest = *std::ranges::max_element(
      kept, {}, [](const StaticPatch& p) { return least_gap(p.contact); });
  if (least_gap(patch.contact) < least_gap(farthest.contact)) farthest = patch;
}

}  // namespace pileup::collision
