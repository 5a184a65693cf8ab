#pragma once

#include "pileup/physics/workers.h"
#include "rigid/scene.h"

namespace pileup::rigid {

/// Brings the manifolds of awake bodies up to date, and wakes all that they touch or are joined to.
class ContactFinder {
 public:
  ContactFinder(RigidScene& scene, Workers& workers);

  void update();
  /// Those with points, in a repeatable order.
  std::span<Manifold* const> manifolds() const { return manifolds_; }

 private:
  /// One thread's working space.
  struct alignas(64) NarrowPhaseScratch {
    Convex placed;
    GroundCollider ground_collider;
    std::vector<std::uint32_t> triangles;
  };

  void find_pairs();
  void list_work(std::uint32_t body);
  void list_pair(std::uint32_t pair);
  void update_pair(std::uint32_t pair, NarrowPhaseScratch& scratch) const;
  void update_ground_contacts(std::uint32_t collider, NarrowPhaseScratch& scratch) const;
  void collect();
  void wake_moving(std::uint32_t body);

  RigidScene& scene_;
  Workers& workers_;
  std::optional<Aabb> ground_box_;
  std::vector<NarrowPhaseScratch> scratch_;
  std::vector<std::uint32_t> pairs_, grounded_;
  std::vector<Manifold*> manifolds_;
};

}  // namespace pileup::rigid
