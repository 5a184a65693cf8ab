#pragma once

#include "pileup/physics/workers.h"
#include "rigid/scene.h"

namespace pileup::rigid {

/// Brings the manifolds of awake bodies up to date, and wakes all that they touch or are joined to.
class ContactFinder {
 public:
  ContactFinder(Scene& scene, Workers& workers);

  void update();
  /// Those with points, in a repeatable order.
  std::span<Manifold* const> manifolds() const { return manifolds_; }

 private:
  /// One thread's working space.
  struct alignas(64) Scratch {
    Convex placed;
    GroundToucher toucher;
    std::vector<std::uint32_t> triangles;
  };

  void find_pairs();
  void list_work(std::uint32_t body);
  void list_pair(std::uint32_t pair);
  void update_pair(std::uint32_t pair, Scratch& scratch) const;
  void update_footing(std::uint32_t collider, Scratch& scratch) const;
  void collect();
  void rouse(std::uint32_t body);

  Scene& scene_;
  Workers& workers_;
  std::optional<Box> ground_box_;
  std::vector<Scratch> scratch_;
  std::vector<std::uint32_t> pairs_, footings_;
  std::vector<Manifold*> manifolds_;
};

}  // namespace pileup::rigid
