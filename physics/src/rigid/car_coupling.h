// Cars in islands. Each is read from its points as a rigid body, solved with all that it touches,
// and written back.
#pragma once

#include "car/hit_memory.h"
#include "pileup/physics/workers.h"
#include "rigid/guests.h"

namespace pileup::rigid {

/// A car that has a body among the props: while it is in an island or a guest, and while it has
/// joints.
struct CarLink {
  CarId car;
  std::uint32_t body = kNone;
  std::uint32_t resets = 0;
  std::uint64_t in_island_at = 0;  ///< The last tick that had it in one.
  std::uint64_t guest_at = 0;      ///< Likewise as a guest.
  bool solved = false;             ///< Whether it is awake in this tick.
  bool reshaped = false;           ///< Whether its points have just moved within it.
  bool pressing = false;           ///< Whether its hull bore on something fixed when last solved.
  float pressed_for = 0;           ///< Seconds for which it still counts as pressed on a wall.
  float scraping = 0;  ///< The recent force of a wall that it slides along, in its own weights.
  Controls controls;   ///< When it was last solved.
  car::RigidCar rigid;
  CarPoints shaped_as;  ///< The shape that its body was last given.
  GuestStep step;
  std::array<CarWheel, 4> wheels;
  car::HitMemory hit;
  BodyId hit_by;
};

class CarCoupling {
 public:
  /// What it carries from tick to tick.
  struct CarLinks {
    std::vector<CarLink> all;
    std::vector<std::uint32_t> slots;  ///< In `all`, by the car's index.
    /// Cars that the scene has spare bodies for. Making those decides which body each one gets.
    std::size_t expected = 0;
  };

  CarCoupling(RigidScene& scene, car::Fleet& fleet, Workers& workers);

  /// Makes one if need be.
  std::uint32_t body_for(CarId car) { return link_for(car).body; }
  /// kNone if the car has none.
  std::uint32_t find_body(CarId car) const;

  /// Before the cars' step: keeps those that are tied or asleep for islands.
  void claim_cars();
  /// After it: gives the cars that it left their bodies, and the guests theirs.
  void admit(std::span<const std::uint32_t> cars);
  /// Stands the wheels of cars that have woken, and wakes what they stand on, and what stands on
  /// anything that is awake. Call it until no more wake.
  void stand_wheels();
  std::span<CarWheel* const> wheels() const { return wheels_; }

  /// After the islands are solved.
  void report_landings(std::vector<BodyHit>& hits) const;
  void write_back();
  /// False for a hit that only goes on from the last.
  bool is_new(const Contact& hit);
  /// After all that may dent the cars.
  void note_sleepers();

  const CarLinks& links() const { return links_; }
  void restore(const CarLinks& links) { links_ = links; }

 private:
  CarLink& link_for(CarId car);
  void drop(std::size_t slot);
  void set_guest(const CarLink& link, bool guest);
  void shape_car(CarLink& link);
  void read_car(CarLink& link);
  void stand(CarLink& link, car::ForceFinder& finder);

  RigidScene& scene_;
  car::Fleet& fleet_;
  Workers& workers_;
  CarLinks links_;
  std::vector<car::ForceFinder> finders_;  ///< By thread.
  std::vector<std::uint32_t> guests_;      ///< Unless they go to islands.
  std::vector<CarLink*> woken_;
  std::vector<CarWheel*> wheels_;
};

}  // namespace pileup::rigid
