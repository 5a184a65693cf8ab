#pragma once

#include "collision/static_collider.h"
#include "ground/triangle_cache.h"
#include "rigid/scene.h"

namespace pileup::rigid {

/// Brings manifolds up to date for the rest of the tick, of which `elapsed` seconds have passed. It
/// writes only to the pair or collider in hand, so each thread can have one.
class alignas(64) NarrowPhase {
 public:
  explicit NarrowPhase(RigidScene& scene)
      : scene_(scene), triangles_(GroundIndex::of(*scene.ground)) {
    placed_.reserve(), old_.reserve(kMaxStaticPatches);
  }

  void update_pair(std::uint32_t pair, float elapsed);
  /// Those with the ground and with fixed props.
  void update_static(std::uint32_t collider, float elapsed);
  /// Asks for the memory of the next two colliders to be given to update_static().
  void prefetch_static(std::uint32_t next, std::uint32_t after_next) const;

 private:
  std::span<const StaticPatch> find_static(std::uint32_t index, const Sweep& sweep);
  void gather_static(std::uint32_t index, const RigidBody& body);

  RigidScene& scene_;
  ground::TriangleCache triangles_;
  Convex placed_;
  std::vector<Manifold> old_;
  StaticCollider static_collider_;
  StaticPatch floor_patch_;
};

}  // namespace pileup::rigid
