#include "pileup/physics/car_spec.h"

namespace pileup {

const std::vector<CarSpec>& built_in_specs() {
  static const std::vector<CarSpec> kSpecs{
      {},
      {.name = "racer",
       .size = {1.9F, 0.9F, 4.2F},
       .mass = 900,
       .bottom_mass = 0.75F,
       .power = 280000,
       .drive_force = 7500,
       .brake = 1.3F,
       .steering_limit = 19,
       .grip = 1.35F,
       .wheel_radius = 0.3F,
       .suspension = 0.1F,
       .spring_rate = 2.6F,
       .spring_damping = 0.6F,
       .downforce_front = 1.4F,
       .downforce_rear = 1.6F,
       .drag = 0.7F},
      {.name = "drifter",
       .size = {1.8F, 1.1F, 4.2F},
       .drive = Drive::kRear,
       .mass = 1250,
       .power = 220000,
       .drive_force = 6600,
       .steering = 0.24F,
       .rear_grip = 1.1F},
      {.name = "hatch",
       .size = {1.6F, 1.2F, 3.3F},
       .drive = Drive::kFront,
       .mass = 900,
       .power = 95000,
       .drive_force = 3600,
       .steering = 0.26F,
       .wheel_radius = 0.3F,
       .downforce_front = 0.2F,
       .downforce_rear = 0.3F,
       .drag = 0.5F},
      {.name = "wobbly",
       .size = {1.9F, 1.4F, 3.6F},
       .iterations = 2,
       .dents = false,
       .mass = 1000,
       .bottom_mass = 0.6F,
       .stiffness = 0.025F,
       .power = 110000,
       .drive_force = 5000},
      {.name = "tall",
       .size = {1.6F, 2.3F, 4.2F},
       .mass = 1700,
       .bottom_mass = 0.5F,
       .power = 130000,
       .drive_force = 7000,
       .wheel_radius = 0.38F,
       .suspension = 0.2F,
       .spring_rate = 1.9F,
       .downforce_front = 0,
       .downforce_rear = 0,
       .drag = 1.2F},
      {.name = "truck",
       .size = {2.4F, 1.8F, 5.4F},
       .mass = 4500,
       .power = 340000,
       .drive_force = 18000,
       .brake = 0.8F,
       .steering = 0.16F,
       .steering_limit = 10,
       .grip = 0.95F,
       .wheel_radius = 0.55F,
       .suspension = 0.3F,
       .spring_rate = 1.4F,
       .drag = 2.5F},
      {.name = "classic",
       .dents = false,
       .bottom_mass = 0.5F,
       .inertia = 0.998F,
       .power = 400000,
       .suspension = 0,
       .downforce_front = 0.5F,
       .downforce_rear = 0.5F,
       .drag = 0,
       .rolling_resistance = 0,
       .breaks = false},
  };
  return kSpecs;
}

std::string_view title_of(const CarSpec& spec) {
  static constexpr std::array<std::pair<std::string_view, std::string_view>, 8> kTitles{
      {{"default", "Scamp"},
       {"racer", "Vesper"},
       {"drifter", "Sidewinder"},
       {"hatch", "Pip"},
       {"wobbly", "Jelly"},
       {"tall", "Parcel"},
       {"truck", "Bison"},
       {"classic", "Duke"}}};
  if (!spec.title.empty()) return spec.title;
  for (const auto& [name, title] : kTitles) {
    if (name == spec.name && spec.model.empty()) return title;
  }
  return spec.name;
}

}  // namespace pileup
