// How cars and props meet. Props step first. Each car near one has a rigid stand-in among them,
// which takes the contacts of its hull and its joints; what happens to the stand-in is then handed
// to the car's points, and the car takes its own step.
#pragma once

#include "car/car_system.h"
#include "pileup/physics/cars.h"
#include "rigid/scene.h"

namespace pileup::rigid {

class CarCoupling {
 public:
  CarCoupling(RigidScene& scene, CarSystem& system, const Cars& cars)
      : scene_(scene), system_(system), cars_(cars) {}

  /// The body of the car's stand-in, which is made if need be and lasts while it has joints.
  std::uint32_t body_for(CarId car);
  /// kNone if the car has no stand-in.
  std::uint32_t find_body(CarId car) const;

  /// Before the props step.
  void gather();
  std::span<WheelLoad* const> wheel_loads() const { return wheel_loads_; }
  /// After the props step.
  void hand_back();
  /// After the cars step.
  void observe();

 private:
  /// What a wheel stands on.
  struct Tread {
    std::uint32_t body = kNone;
    Vec3 arm, normal;  ///< In that body's frame.
    float distance = 0;
    WheelLoad load;
  };

  struct StandIn {
    CarId car;
    std::uint32_t body = kNone;
    std::uint32_t resets = 0;
    std::uint64_t near_at = 0;  ///< The last tick that began with it near a prop.
    bool engaged = false;       ///< Whether its hull touches or it has joints.
    CarBody source;
    Quat rotation;
    Vec3 velocity, spin;  ///< Of the car, as last read or pushed.
    std::array<Tread, 4> treads;
  };

  StandIn& stand_in_for(CarId car);
  void drop(std::size_t slot);
  void find_near_cars();
  void read_car(StandIn& stand_in);
  void bring_towed(std::uint32_t car_body);
  void find_neighbours(StandIn& stand_in);
  void try_tread(const StandIn& stand_in, std::size_t wheel, const Collider& collider,
                 Tread& best) const;
  void load_wheel(StandIn& stand_in, std::size_t wheel);
  void hand_back_hull(StandIn& stand_in);
  void shift_clear_of_ground(const StandIn& stand_in, CarPoints offsets);

  RigidScene& scene_;
  CarSystem& system_;
  const Cars& cars_;
  std::vector<StandIn> stand_ins_;
  std::vector<std::uint32_t> slots_;  ///< Of each car's stand-in, by the car's index.
  std::vector<std::uint32_t> found_;
  std::vector<WheelLoad*> wheel_loads_;
};

}  // namespace pileup::rigid
