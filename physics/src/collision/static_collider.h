// How a shape meets what never moves: triangles of ground, and fixed props. They are taken
// together, as one surface, so that how it is cut into pieces changes nothing.
#pragma once

#include "collision/resting_face.h"

namespace pileup::collision {

/// A surface that faces one shape in more directions than this holds it by the nearest.
inline constexpr std::size_t kMaxStaticPatches = 6;

/// What a piece is made of, and whose it is.
struct StaticMaterial {
  float friction = 0, restitution = 0;
  std::uint32_t owner = 0;
};

struct StaticPatch {
  ContactPatch contact;  ///< The shape is b.
  StaticMaterial material;
};

/// Each thread has one.
class StaticCollider {
 public:
  StaticCollider();

  void clear() { pieces_.clear(), solids_used_ = 0; }
  void add(const Triangle3& triangle, const StaticMaterial& material);
  void add(const Convex& solid, Quat rotation, Vec3 offset, const StaticMaterial& material);
  bool empty() const { return pieces_.empty(); }

  /// Patches that face one way are merged.
  std::span<const StaticPatch> collide(const Convex& shape, Sweep sweep);

 private:
  struct StaticPiece {
    Triangle3 triangle;
    int solid = -1;  ///< In `solids_`, if it is no triangle.
    StaticMaterial material;
  };

  std::span<const Vec3> vertices_of(const StaticPiece& piece) const;
  /// Returns false, having found nothing, unless the shape lies flat on triangles alone.
  bool collide_resting(const Convex& shape, const Sweep& sweep);
  ContactPatch collide(const StaticPiece& piece, const Convex& shape, const Sweep& sweep);
  bool is_buried(const StaticPiece& piece, const Convex& convex, std::size_t face,
                 const ContactPatch& contact, Vec3 viewpoint) const;
  std::optional<Vec3> goes_on_from_edge(const StaticPiece& piece, Vec3 place, Vec3 normal,
                                        Vec3 viewpoint) const;
  std::optional<Plane> surface_at(const StaticPiece& piece, Vec3 place, Vec3 normal,
                                  Vec3 viewpoint) const;
  void merge(const StaticPatch& patch);

  std::vector<StaticPiece> pieces_;
  std::vector<Convex> solids_;  ///< Kept beyond those in use, for their buffers.
  std::size_t solids_used_ = 0;
  Convex prism_, swept_;
  RestingFace resting_;
  std::vector<PatchPoint> alike_;
  std::vector<StaticPatch> found_;
  std::array<StaticPatch, kMaxStaticPatches> patches_;
  std::size_t count_ = 0;
};

}  // namespace pileup::collision
