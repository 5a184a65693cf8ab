#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/physics/math.h"

namespace pileup {

/// A car's corners. Bit 0 of the index is set on the right, bit 1 at the rear and bit 2 on top.
/// In the car's own frame +X is left, +Y up and +Z forward.
using CarPoints = std::array<Vec3, 8>;

inline constexpr int kLineCount = 28;
inline constexpr std::uint32_t kAllLines = (1U << kLineCount) - 1;

/// The bit in CarSpec::lines of the line between two different points.
constexpr std::uint32_t line_bit(int a, int b) {
  const int low = a < b ? a : b, high = a < b ? b : a;
  return 1U << (high * (high - 1) / 2 + low);
}

enum class Drive : std::uint8_t { kAll, kFront, kRear };

/// What cars of one model share. car_numbers() has each number's unit and range.
struct CarSpec {
  std::string name = "default";
  Vec3 size{1.8F, 1.2F, 4.0F};      ///< Width, height and length of the box of points.
  std::optional<CarPoints> points;  ///< Eight free points, in place of `size`.
  std::uint32_t lines = kAllLines;
  int iterations = 4;  ///< At 60 Hz; 1 to 16.
  Drive drive = Drive::kAll;
  bool turn_in_place = false;
  bool stabiliser = true;
  bool dents = true;

  float mass = 1200;
  float bottom_mass = 0.65F;
  float stiffness = 0.5F;
  float inertia = 1;
  float power = 150000;
  float drive_force = 6000;
  float reverse = 12;
  float brake = 1.0F;
  float handbrake = 1.0F;
  float steering = 0.21F;
  float steering_limit = 12;
  float grip = 1.05F;
  float rear_grip = 1.15F;
  float wheel_radius = 0.33F;
  float suspension = 0.15F;
  float spring_rate = 1.7F;
  float spring_damping = 0.5F;
  float downforce_front = 0.5F;
  float downforce_rear = 0.5F;
  float drag = 0.6F;
  float rolling_resistance = 0.015F;
  float dent_speed = 4;
  float dent_depth = 0.25F;

  bool breaks = true;  ///< Only if it dents, too.
  std::string title;   ///< See title_of().
  std::string model;   ///< The name of one of Level::models; empty for a built-in body.

  bool operator==(const CarSpec&) const = default;
};

/// Describes one number of a CarSpec, so that files, the wire and sliders need no list of their
/// own.
struct CarNumber {
  std::string_view key;
  float CarSpec::*value;
  float min, max;
  std::string_view unit, meaning;
};

/// Later releases only append to this.
std::span<const CarNumber> car_numbers();

/// Throws InputError, whose message starts with the key and a colon.
void validate(const CarSpec& spec);

/// What menus call it: its `title`, or else a built-in spec's own, or else its name.
std::string_view title_of(const CarSpec& spec);

/// The index of the spec that has this name or else, in any letter case, this title.
std::optional<std::uint32_t> find_spec(std::span<const CarSpec> specs, std::string_view name);

/// Whether the lines can hold a shape. A car whose lines cannot is allowed, and folds up.
bool holds_shape(const CarSpec& spec);

/// The undented points in the car's own frame, about their centre of mass.
CarPoints rest_points(const CarSpec& spec);

/// The specs that every level has. The first is the default.
const std::vector<CarSpec>& built_in_specs();

}  // namespace pileup
