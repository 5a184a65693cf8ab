#pragma once

#include <span>
#include <vector>

#include "car/fleet.h"
#include "pileup/physics/joints.h"
#include "rigid/scene.h"

namespace pileup::damage {

/// Makes props of the parts that crashes loosen, and takes them away again.
class LooseParts {
 public:
  /// All that it carries from tick to tick. The two lists run side by side, oldest first.
  struct PartLists {
    struct Tether {
      JointId hinge;  ///< Null once it is off.
      CarPoints dents{};
      std::uint64_t ends_at = 0;  ///< The tick when it breaks away or, once off, goes.
    };
    std::vector<LoosePart> parts;
    std::vector<Tether> tethers;
  };

  LooseParts(car::Fleet& fleet, rigid::RigidScene& scene, Joints& joints, std::size_t most);

  /// Call it before a step, so that the last step's contacts name no prop that has gone.
  void update();
  /// After anything that dents cars, since a hinge is tied to its car's shape.
  void cut_bent_hinges();
  /// After the islands. A part that is wedged between cars yields, and so tears off.
  void cut_forced_hinges();
  std::span<const LoosePart> all() const { return lists_.parts; }

  const PartLists& lists() const { return lists_; }
  void restore(const PartLists& lists) { lists_ = lists; }

 private:
  using Tether = PartLists::Tether;

  /// False if the part is to go.
  bool keep(const LoosePart& part, Tether& tether);
  void break_away(Tether& tether);
  void erase(std::size_t slot);
  /// False if some part must wait for the crash to end.
  bool shed(car::Shedding& shedding);
  void throw_off(CarId car, CarPart part);
  void hang(CarId car, CarPart part);
  void lose(CarId car, CarPart part);
  PropId add(CarId car, CarPart part, const PropState& state, float seconds);
  bool hangs(CarId car, CarPart part) const;
  std::uint64_t tick_after(float seconds) const;

  car::Fleet& fleet_;
  rigid::RigidScene& scene_;
  Joints& joints_;
  std::size_t most_;
  PartLists lists_;
};

}  // namespace pileup::damage
