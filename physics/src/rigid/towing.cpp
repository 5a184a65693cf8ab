#include "rigid/towing.h"

#include <algorithm>

namespace pileup::rigid {
namespace {

/// A joint whose gap is over this, in metres, is stretched.
constexpr float kStretchedGap = 0.05F;

class TowPlacer {
 public:
  TowPlacer(RigidScene& scene, car::Fleet& fleet) : scene_(scene), fleet_(fleet) {}

  std::vector<CarId> bring(std::uint32_t car_body) {
    bool tied = false, stretched = false, other_cars = false;
    walk(car_body, [&](std::uint32_t joint, std::uint32_t, std::uint32_t other, bool) {
      const RigidBody& body = scene_.bodies[other];
      tied = tied || !body.is_dynamic();
      stretched = stretched || gap_of(joint) > kStretchedGap;
      other_cars = other_cars || (body.id.car && other != car_body);
      return body.is_dynamic();
    });
    // Another driver is moved only if need be.
    if (!tied && (stretched || !other_cars)) {
      walk(car_body, [&](std::uint32_t joint, std::uint32_t leader, std::uint32_t other,
                         bool first) { return first && place(joint, leader, other); });
    }
    std::vector<std::uint32_t> cuts;
    walk(car_body, [&](std::uint32_t joint, std::uint32_t, std::uint32_t other, bool) {
      if (gap_of(joint) <= kStretchedGap) return scene_.bodies[other].is_dynamic();
      cuts.push_back(joint);
      return false;
    });
    for (const std::uint32_t joint : cuts) scene_.set_broken(joint, true);
    return moved_cars_;
  }

 private:
  /// Calls `visit(joint, body, other, first)` outward from `start`, and goes on to `other` the
  /// first time that it returns true.
  template <class Visit>
  void walk(std::uint32_t start, const Visit& visit) const {
    std::vector<std::uint32_t> reached{start};
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const std::uint32_t body = reached[next];
      scene_.for_each_joint(body, [&](std::uint32_t joint, std::uint32_t other) {
        const bool first = std::ranges::count(reached, other) == 0;
        if (visit(joint, body, other, first) && first) reached.push_back(other);
      });
    }
  }

  Pose pose_of(std::uint32_t index) const {
    const RigidBody& body = scene_.bodies[index];
    return body.id.car ? car::read_rigid(fleet_, body.id.car.index).pose : body.pose();
  }
  Pose frame_of(const JointRecord& joint, std::size_t side) const {
    return in_world_frame(joint.ends[side], pose_of(joint.bodies[side]));
  }
  float gap_of(std::uint32_t index) const {
    const JointRecord& joint = scene_.joints[index];
    const Pose a = frame_of(joint, 0);
    return length(narrow(joint_gap(joint.def, matrix_of(wide(a.rotation)),
                                   wide(frame_of(joint, 1).position - a.position))));
  }

  bool place(std::uint32_t index, std::uint32_t leader, std::uint32_t follower) {
    const JointRecord& joint = scene_.joints[index];
    const std::size_t side = joint.bodies[1] == follower ? 1 : 0;
    const Pose leading = frame_of(joint, 1 - side), &led = joint.ends[side].frame;
    const float reach = starting_reach(joint.def) * (side == 1 ? 1.0F : -1.0F);
    Pose pose{.rotation = normalised(leading.rotation * inverse(led.rotation))};
    pose.position = leading.position + (rotate(leading.rotation, {0, 0, reach}) -
                                        rotate(pose.rotation, led.position - Position{}));

    const RigidBody& body = scene_.bodies[follower];
    const auto centre_at = [&](std::uint32_t which, const Pose& at) {
      return at.position + rotate(at.rotation, scene_.bodies[which].distribution.centre);
    };
    const Position from = centre_at(leader, pose_of(leader));
    const Vec3 way = centre_at(follower, pose) - from;
    if (scene_.ground->cast_ray(from, normalised(way), length(way)) ||
        scene_.cast_at_fixed(from, normalised(way), length(way), [&](const RigidBody& fixed) {
          return scene_.may_collide(follower, fixed.index);
        }))
      return false;

    if (!body.id.car) {
      scene_.set_state(follower, {pose});
      return true;
    }
    const std::uint32_t car = body.id.car.index;
    CarState state{.position = pose.position,
                   .points = car::read_rigid(fleet_, car).shape,
                   .dents = fleet_.records[car].dents,
                   .crush = fleet_.records[car].crush};
    for (Vec3& point : state.points) point = rotate(pose.rotation, point);
    fleet_.set_state(car, state);
    ++fleet_.records[car].resets;
    fleet_.revise(car);
    moved_cars_.push_back(body.id.car);
    return true;
  }

  RigidScene& scene_;
  car::Fleet& fleet_;
  std::vector<CarId> moved_cars_;
};

}  // namespace

std::vector<CarId> bring_towed(RigidScene& scene, car::Fleet& fleet, std::uint32_t car_body) {
  return TowPlacer(scene, fleet).bring(car_body);
}

}  // namespace pileup::rigid
