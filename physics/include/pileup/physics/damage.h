// What crashes have done to a car. docs/damage.md has the rules.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "pileup/physics/car_spec.h"
#include "pileup/physics/handles.h"

namespace pileup {

/// What can come off a car. A wheel has the number of its point.
enum class CarPart : std::uint8_t {
  kFrontLeftWheel,
  kFrontRightWheel,
  kRearLeftWheel,
  kRearRightWheel,
  kFrontBumper,
  kRearBumper,
  kBonnet,
  kBoot,
  kLeftDoor,
  kRightDoor,
};
inline constexpr int kCarParts = 10;

/// Such as "bonnet" or "wheel-front-left".
std::string_view part_name(CarPart part);

/// One bit for each CarPart.
using PartSet = std::uint16_t;
constexpr PartSet part_bit(CarPart part) {
  return static_cast<PartSet>(1U << static_cast<unsigned>(part));
}

inline constexpr int kCrushPlaces = 48;

/// A car's crush map. Its dents, its damage and how it drives all follow from this.
struct Crush {
  /// For each place on the hull: 0 if untouched, 1 if scratched, and 255 at its deepest.
  std::array<std::uint8_t, kCrushPlaces> depths{};
  PartSet hanging = 0;  ///< By a hinge.
  PartSet lost = 0;
  bool operator==(const Crush&) const = default;
};

/// How far the hull is pushed in at its worst place, in metres.
float deepest_crush(const CarSpec& spec, const Crush& crush);

/// A part of a car that is now a prop.
struct LoosePart {
  PropId prop;
  CarId car;               ///< It may have gone since.
  std::uint32_t spec = 0;  ///< The car's, when the part came loose.
  CarPart part = CarPart::kBonnet;
  bool operator==(const LoosePart&) const = default;
};

}  // namespace pileup
