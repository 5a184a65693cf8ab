#pragma once

#include "car/prop_view.h"
#include "rigid/scene.h"

namespace pileup::rigid {

class PropsForCars final : public car::PropView {
 public:
  explicit PropsForCars(const RigidScene& scene) : scene_(scene) {}

  bool empty() const override { return scene_.props.all().empty(); }
  bool any_near(const Aabb& box) const override;
  void find(const Aabb& box, Filter filter, std::uint32_t body,
            std::vector<car::NearShape>& found) const override;
  std::optional<ConvexHit> cast_ray(Position from, Vec3 direction, float limit,
                                    Filter filter) const override;
  std::optional<car::NearShape> platform_at(Position place, float reach) const override;
  bool overlaps(const Pose& pose, Vec3 size) const override;

 private:
  const RigidScene& scene_;
};

}  // namespace pileup::rigid
