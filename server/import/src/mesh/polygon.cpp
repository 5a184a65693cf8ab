#include "mesh/polygon.h"

#include "geometry.h"
#include "refuse.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxFaceCorners = 20'000;
/// Clipping ears is cubic at worst, so a file gets this many tests of a corner against an ear.
constexpr std::size_t kMaxEarTests = 500'000'000;

}  // namespace

double Triangulator::turn(const RingVertex& a, const RingVertex& b, const RingVertex& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

void Triangulator::flatten(const Mesh& mesh, std::span<const std::uint32_t> corners) {
  const auto offset = [&](std::size_t i) {
    return to_vector(mesh.vertices[corners[i]]) - to_vector(mesh.vertices[corners[0]]);
  };
  Vector normal;
  for (std::size_t i = 2; i < corners.size(); ++i)
    normal = normal + cross(offset(i - 1), offset(i));
  normal = unit(normal);
  const Vector x =
      unit(cross(std::abs(normal.x) < 0.7 ? Vector{1, 0, 0} : Vector{0, 1, 0}, normal));
  const Vector y = cross(normal, x);
  ring_.clear();
  for (std::size_t i = 0; i < corners.size(); ++i)
    ring_.push_back({dot(offset(i), x), dot(offset(i), y), corners[i]});
}

bool Triangulator::is_convex() const {
  for (std::size_t i = 0, count = ring_.size(); i < count; ++i) {
    if (!(turn(ring_[i], ring_[(i + 1) % count], ring_[(i + 2) % count]) > 0)) return false;
  }
  return true;
}

bool Triangulator::is_ear(std::size_t tip) {
  const std::size_t count = ring_.size();
  const RingVertex &a = ring_[(tip + count - 1) % count], &b = ring_[tip],
                   &c = ring_[(tip + 1) % count];
  if (++work_ > kMaxEarTests) refuse("too many large concave faces; triangulate them on export");
  if (!(turn(a, b, c) > 0)) return false;
  for (const RingVertex& p : ring_) {
    ++work_;
    // A face with a hole visits two of its corners twice.
    const auto is_at = [&](const RingVertex& corner) { return p.x == corner.x && p.y == corner.y; };
    if (turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0 && !is_at(a) && !is_at(b) &&
        !is_at(c)) {
      return false;
    }
  }
  return true;
}

void Triangulator::add_face(Mesh& mesh, std::span<const std::uint32_t> corners,
                            std::uint32_t material) {
  if (corners.size() < 3 || corners.size() > kMaxFaceCorners)
    refuse("a face has {} corners, and must have 3 to {}", corners.size(), kMaxFaceCorners);
  if (corners.size() > 3) flatten(mesh, corners);
  if (corners.size() == 3 || is_convex()) {
    for (std::size_t i = 2; i < corners.size(); ++i)
      mesh.triangles.push_back({{corners[0], corners[i - 1], corners[i]}, material});
    return;
  }
  for (std::size_t tip = 0, tried = 0; ring_.size() >= 3; tip %= ring_.size()) {
    const std::size_t count = ring_.size();
    // A face that is flat or crosses itself may have no ear, and then any corner will do.
    if (tried < count && !is_ear(tip)) {
      ++tip;
      ++tried;
      continue;
    }
    mesh.triangles.push_back({{ring_[(tip + count - 1) % count].vertex, ring_[tip].vertex,
                               ring_[(tip + 1) % count].vertex},
                              material});
    ring_.erase(ring_.begin() + static_cast<std::ptrdiff_t>(tip));
    tried = 0;
  }
}

}  // namespace pileup::import
