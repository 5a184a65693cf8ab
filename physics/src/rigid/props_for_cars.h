#pragma once

#include "car/prop_view.h"
#include "rigid/scene.h"

namespace pileup::rigid {

class PropsForCars final : public car::PropView {
 public:
  explicit PropsForCars(const RigidScene& scene) : scene_(scene) {}

  bool empty() const override { return scene_.props.all().empty(); }
  bool any_fixed_near(const Aabb& box) const override { return scene_.fixed_tree.touches(box); }
  std::uint64_t fixed_changes() const override { return scene_.fixed_changes; }
  bool any_moving() const override { return scene_.moving_tree.has(kPropKind); }
  bool any_moving_near(const Aabb& box) const override {
    return scene_.moving_tree.touches(box, kPropKind);
  }
  void find(const Aabb& box, std::uint32_t car, Filter filter, std::uint32_t body,
            std::vector<car::NearShape>& found) const override;
  std::optional<ConvexHit> cast_ray(Position from, Vec3 direction, float limit,
                                    Filter filter) const override;
  std::optional<car::NearShape> platform_at(Position place, float reach) const override;
  bool overlaps(const Pose& pose, Vec3 size) const override;

 private:
  const RigidScene& scene_;
};

}  // namespace pileup::rigid
