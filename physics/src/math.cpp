#include "pileup/physics/math.h"

#include <algorithm>
#include <limits>
#include <numbers>

namespace pileup {
namespace exact {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

/// x + k x^3 / 3 + k^2 x^5 / 5 + ...: atan for k = -1 and atanh for k = 1. |x| is at most 0.42.
double odd_series(double x, double k) {
  const double step = k * x * x;
  double sum = 0;
  for (int n = 29; n > 0; n -= 2) sum = sum * step + 1.0 / n;
  return sum * x;
}

}  // namespace

double sin(double angle) {
  const double half_turns = std::floor(angle / pi + 0.5);
  const double x = angle - half_turns * pi, squared = x * x;
  double sum = 1;
#pragma GCC unroll 9
  for (int n = 18; n > 0; n -= 2) sum = 1 - sum * squared * (1.0 / (n * (n + 1)));
  return std::floor(half_turns / 2) * 2 == half_turns ? sum * x : -sum * x;
}

double cos(double angle) { return angle == 0 ? 1 : sin(angle + pi / 2); }

double atan2(double y, double x) {
  const double high = std::max(std::abs(x), std::abs(y));
  if (high == 0) return 0;
  const double t = std::min(std::abs(x), std::abs(y)) / high;
  double angle = t > 0.4142 ? pi / 4 + odd_series((t - 1) / (t + 1), -1) : odd_series(t, -1);
  if (std::abs(y) > std::abs(x)) angle = pi / 2 - angle;
  if (x < 0) angle = pi - angle;
  return y < 0 ? -angle : angle;
}

double pow(double base, double exponent) {
  if (exponent == 0 || base == 1) return 1;
  if (base == 0 || exponent == 1) return base;
  int twos = 0;
  const double fraction = std::frexp(base, &twos);
  const double power = exponent * (twos * ln2 + 2 * odd_series((fraction - 1) / (fraction + 1), 1));
  if (!(std::abs(power) < 700)) return power < 0 ? 0 : std::numeric_limits<double>::infinity();
  const double doublings = std::floor(power / ln2 + 0.5), rest = power - doublings * ln2;
  double sum = 1;
  for (int n = 14; n > 0; --n) sum = 1 + sum * rest / n;
  return std::ldexp(sum, static_cast<int>(doublings));
}

}  // namespace exact

Quat rotation_about(Vec3 axis, float angle) {
  const Vec3 v = axis * static_cast<float>(exact::sin(angle / 2.0));
  return {v.x, v.y, v.z, static_cast<float>(exact::cos(angle / 2.0))};
}

Quat rotation_facing(Vec3 forward, Vec3 up) {
  const Vec3 z = normalised(forward, {0, 0, 1});
  Vec3 x = normalised(cross(up, z), {});
  if (x == Vec3{}) x = normalised(cross({0, 1, 0}, z), {1, 0, 0});
  const Vec3 y = cross(z, x);
  // The branch with the largest component keeps the most precision.
  if (x.x + y.y + z.z > 0) {
    return normalised(Quat{y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z});
  }
  if (x.x > y.y && x.x > z.z) {
    return normalised(Quat{1 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y});
  }
  if (y.y > z.z) return normalised(Quat{x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z});
  return normalised(Quat{z.x + x.z, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x});
}

Quat slerp(Quat a, Quat b, float t) {
  const Quat turn = b * inverse(a);
  const Vec3 axis = Vec3{turn.x, turn.y, turn.z} * (turn.w < 0 ? -1.0F : 1.0F);
  const auto angle = static_cast<float>(2 * exact::atan2(length(axis), std::abs(turn.w)));
  return normalised(rotation_about(normalised(axis), angle * t) * a);
}

Vec3 heading_direction(float heading) {
  return {static_cast<float>(exact::sin(heading)), 0, static_cast<float>(exact::cos(heading))};
}

float heading_of(Vec3 direction) {
  return static_cast<float>(exact::atan2(direction.x, direction.z));
}

}  // namespace pileup
