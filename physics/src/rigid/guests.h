// A loose part is far lighter than any car, and would otherwise bring a whole pile-up into an
// island. So a car takes its own step first, with its wheels on the parts that lie under them. It
// then makes the same move in the parts' islands as a guest: a rigid box with no wheels or weight,
// which meets nothing else. What that does to it is handed back to its points.
#pragma once

#include "rigid/scene.h"

namespace pileup::rigid {

/// Whether the wheels of a car outside the islands roll over this part.
inline bool is_underfoot(const RigidScene& scene, const RigidBody& part, std::uint32_t car) {
  return scene.static_contacts[part.first_collider].count != 0 && !part.first_joint &&
         !(part.passes && part.passes.index == car);
}

/// Before the cars' step. Has those with a wheel over a loose part look for it, and lists those
/// whose hulls may meet one, some more than once.
void find_cars_near_parts(const RigidScene& scene, car::Fleet& fleet,
                          std::vector<std::uint32_t>& near);

/// The step that a guest has taken.
struct GuestStep {
  Pose end;
  Vec3 velocity, spin;
  std::uint32_t revision = 0;  ///< Of CarRows, that its body is shaped for.
};

/// Takes `body` back to the start of the car's step. One that sleeps is left until the car moves.
void read_guest(RigidScene& scene, const car::Fleet& fleet, RigidBody& body, GuestStep& step);
/// After the islands are solved. Leaves the block stale.
void hand_back(car::Fleet& fleet, const RigidBody& body, const GuestStep& step);

}  // namespace pileup::rigid
