#include "pileup/physics/car_spec.h"

#include <fmt/core.h>

#include <algorithm>

#include "car/shape.h"
#include "pileup/physics/detail/car_settings.h"
#include "pileup/physics/error.h"
#include "pileup/physics/level.h"

namespace pileup {
namespace {

constexpr float kShortestCarSide = 0.3F, kLongestCarSide = 20;
constexpr std::size_t kLongestSpecName = 64;

constexpr std::string_view kDriveNames[] = {"all", "front", "rear"};

constexpr CarSetting kCarSettings[] = {
    {"iterations", &CarSpec::iterations, 1, 16, "count", "Relaxation passes in a tick at 60 Hz"},
    {"drive", &CarSpec::drive, 0, 2, "choice", "The driven wheels", kDriveNames},
    {"turn_in_place", &CarSpec::turn_in_place, 0, 1, "flag", "Steers at a standstill too"},
    {"stabiliser", &CarSpec::stabiliser, 0, 1, "flag", "Resists rolling over"},
    {"dents", &CarSpec::dents, 0, 1, "flag", "Hard hits change its shape"},
    {"mass", &CarSpec::mass, 20, 100000, "kg", "The whole car"},
    {"bottom_mass", &CarSpec::bottom_mass, 0.2F, 0.9F, "share",
     "The part of the mass on the four bottom points"},
    {"stiffness", &CarSpec::stiffness, 0, 0.5F, "share",
     "The part of a line's error that each end takes in one iteration"},
    {"inertia", &CarSpec::inertia, 0.5F, 1, "share",
     "The part of its last move that a point repeats"},
    {"power", &CarSpec::power, 0, 1e7F, "W", "Limits the drive at speed"},
    {"drive_force", &CarSpec::drive_force, 0, 1e6F, "N", "Limits the drive from a standstill"},
    {"reverse", &CarSpec::reverse, 0, 100, "m/s", "Top speed backward"},
    {"brake", &CarSpec::brake, 0, 5, "g", "Braking, where the tyres allow it"},
    {"handbrake", &CarSpec::handbrake, 0, 1, "share",
     "The part of the rear tyres' grip that the handbrake uses"},
    {"steering", &CarSpec::steering, 0, 1, "1/m", "Curvature at full lock and low speed"},
    {"steering_limit", &CarSpec::steering_limit, 1, 100, "m/s^2",
     "The cornering that full lock asks for at speed"},
    {"grip", &CarSpec::grip, 0, 5, "ratio", "The tyres' friction on a road"},
    {"rear_grip", &CarSpec::rear_grip, 0.5F, 2, "ratio",
     "Rear grip over front grip; above 1 is stable"},
    {"wheel_radius", &CarSpec::wheel_radius, 0, 2, "m", "The height of the bottom points at rest"},
    {"suspension", &CarSpec::suspension, 0, 1, "m",
     "Travel from rest to the bump stop; 0 is a hard clamp"},
    {"spring_rate", &CarSpec::spring_rate, 0.5F, 5, "Hz", "The body's bounce on its springs"},
    {"spring_damping", &CarSpec::spring_damping, 0.05F, 2, "ratio", "1 is critical damping"},
    {"downforce_front", &CarSpec::downforce_front, 0, 50, "N/(m/s)^2",
     "Presses the front pair down"},
    {"downforce_rear", &CarSpec::downforce_rear, 0, 50, "N/(m/s)^2", "Presses the rear pair down"},
    {"drag", &CarSpec::drag, 0, 50, "N/(m/s)^2", "Air resistance"},
    {"rolling_resistance", &CarSpec::rolling_resistance, 0, 0.5F, "g",
     "Slows a coasting car, and holds a parked one"},
    {"dent_speed", &CarSpec::dent_speed, 1, 100, "m/s",
     "A hit that changes its speed by more leaves a dent"},
    {"dent_depth", &CarSpec::dent_depth, 0.01F, 0.4F, "share",
     "How far a point can yield toward the middle"},
    {"breaks", &CarSpec::breaks, 0, 1, "flag", "Crumples, loses parts and drives worse for it"},
};

void check_setting(const CarSetting& setting, float value) {
  if (value >= setting.min && value <= setting.max) return;
  throw InputError(fmt::format("{}: {} is not from {} to {} ({})", setting.key, value, setting.min,
                               setting.max, setting.unit));
}

void check_car_points(const CarPoints& points) {
  for (int i = 0; i < 8; ++i) {
    if (!(length(points[i]) <= kLongestCarSide)) {
      throw InputError(fmt::format("points: point {} is not within {} m of the car's origin", i,
                                   kLongestCarSide));
    }
    const bool ordered = points[i & ~1].x - points[i | 1].x >= kShortestCarSide &&
                         points[i & ~2].z - points[i | 2].z >= kShortestCarSide &&
                         points[i | 4].y - points[i & ~4].y >= kShortestCarSide;
    if (!ordered) {
      throw InputError(
          fmt::format("points: point {} is out of order; give front left (+X, +Z), front right, "
                      "rear left and rear "
                      "right, then the four above them, each at least {} m from the next",
                      i, kShortestCarSide));
    }
  }
}

/// The rank of the lines' rigidity matrix at the given points.
int independent_lines(const CarPoints& points, std::uint32_t lines) {
  using Row = std::array<double, 24>;
  std::vector<Row> basis;
  const auto product = [](const Row& a, const Row& b) {
    double sum = 0;
    for (std::size_t i = 0; i < a.size(); ++i) sum += a[i] * b[i];
    return sum;
  };
  for (const auto [a, b] : car::kLines) {
    if ((lines & line_bit(a, b)) == 0) continue;
    const Vec3 along = normalised(points[a] - points[b]);
    Row row{};
    row[a] = along.x, row[8 + a] = along.y, row[16 + a] = along.z;
    row[b] = -along.x, row[8 + b] = -along.y, row[16 + b] = -along.z;
    for (const Row& known : basis) {
      const double share = product(row, known) / product(known, known);
      for (std::size_t i = 0; i < row.size(); ++i) row[i] -= share * known[i];
    }
    if (product(row, row) > 1e-7) basis.push_back(row);
  }
  return static_cast<int>(basis.size());
}

}  // namespace

float CarSetting::get(const CarSpec& spec) const {
  return std::visit([&](auto field) { return static_cast<float>(spec.*field); }, member);
}

void CarSetting::set(CarSpec& spec, float value) const {
  check_setting(*this, value);
  std::visit([&]<class Value>(Value CarSpec::*field) { spec.*field = static_cast<Value>(value); },
             member);
}

std::span<const CarSetting> car_settings() { return kCarSettings; }

std::span<const CarNumber> car_numbers() {
  static const std::vector<CarNumber> kNumbers = [] {
    std::vector<CarNumber> numbers;
    for (const auto& [key, member, min, max, unit, meaning, choices] : kCarSettings) {
      if (const auto* value = std::get_if<float CarSpec::*>(&member))
        numbers.push_back({key, *value, min, max, unit, meaning});
    }
    return numbers;
  }();
  return kNumbers;
}

void validate(const CarSpec& spec) {
  if (spec.name.size() > kLongestSpecName)
    throw InputError(fmt::format("name: longer than {} bytes", kLongestSpecName));
  if (spec.title.size() > kLongestSpecName)
    throw InputError(fmt::format("title: longer than {} bytes", kLongestSpecName));
  if (spec.model.size() > kMaxLevelNameBytes)
    throw InputError(fmt::format("model: longer than {} bytes", kMaxLevelNameBytes));
  for (const CarSetting& setting : kCarSettings) check_setting(setting, setting.get(spec));
  for (const float side : {spec.size.x, spec.size.y, spec.size.z}) {
    if (side >= kShortestCarSide && side <= kLongestCarSide) continue;
    throw InputError(
        fmt::format("size: {} is not from {} to {} (m)", side, kShortestCarSide, kLongestCarSide));
  }
  if (spec.points) check_car_points(*spec.points);
  if (spec.lines == 0 || spec.lines > kAllLines)
    throw InputError("lines: give from 1 to 28 of the lines between points 0 to 7");
}

std::optional<std::uint32_t> find_spec(std::span<const CarSpec> specs, std::string_view name) {
  const auto lower = [](char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; };
  auto found = std::ranges::find(specs, name, &CarSpec::name);
  if (found == specs.end() && !name.empty()) {
    found = std::ranges::find_if(specs, [&](const CarSpec& spec) {
      return std::ranges::equal(title_of(spec), name, {}, lower, lower);
    });
  }
  if (found == specs.end()) return std::nullopt;
  return static_cast<std::uint32_t>(found - specs.begin());
}

bool holds_shape(const CarSpec& spec) {
  constexpr int kInnerFreedoms = 3 * 8 - 6;
  return spec.stiffness > 0 && (spec.lines == kAllLines ||
                                independent_lines(rest_points(spec), spec.lines) >= kInnerFreedoms);
}

CarPoints rest_points(const CarSpec& spec) {
  CarPoints points;
  for (int i = 0; i < 8; ++i) {
    const Vec3 side = car::corner_side(i), half = spec.size / 2;
    points[i] =
        spec.points ? (*spec.points)[i] : Vec3{side.x * half.x, side.y * half.y, side.z * half.z};
  }
  const Vec3 centre = car::mass_mean(points, spec.bottom_mass);
  for (Vec3& point : points) point -= centre;
  return points;
}

}  // namespace pileup
