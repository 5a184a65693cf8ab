#include "rigid/mass.h"

#include <algorithm>
#include <numbers>

namespace pileup::rigid {
namespace {

/// A needle's least inertia is raised to this share of its greatest, so that floats can solve it.
constexpr float kLeastInertiaShare = 0.001F;

using Matrix = std::array<std::array<double, 3>, 3>;

std::array<double, 3> in_doubles(Vec3 v) { return {v.x, v.y, v.z}; }

/// Jacobi's method. Leaves `m` diagonal and returns the rotation to its old axes from the new.
Quat diagonalise(Matrix& m) {
  Quat axes;
  for (int turn = 0; turn < 24; ++turn) {
    const std::size_t r = static_cast<std::size_t>(turn) % 3, p = (r + 1) % 3, q = (r + 2) % 3;
    if (std::abs(m[p][q]) <= 1e-6 * (m[0][0] + m[1][1] + m[2][2])) continue;
    const double cotangent = (m[p][p] - m[q][q]) / (2 * m[p][q]);
    const double tangent = std::copysign(1.0, cotangent) /
                           (std::abs(cotangent) + std::sqrt(cotangent * cotangent + 1));
    const double c = 1 / std::sqrt(tangent * tangent + 1), s = tangent * c;
    const Matrix old = m;
    m[p][p] = c * c * old[p][p] + 2 * c * s * old[p][q] + s * s * old[q][q];
    m[q][q] = old[p][p] + old[q][q] - m[p][p];
    m[p][q] = m[q][p] = 0;
    m[p][r] = m[r][p] = c * old[p][r] + s * old[q][r];
    m[q][r] = m[r][q] = c * old[q][r] - s * old[p][r];
    const auto sine = static_cast<float>(s);
    axes = normalised(axes * Quat{r == 0 ? sine : 0, r == 1 ? sine : 0, r == 2 ? sine : 0,
                                  static_cast<float>(1 + c)});
  }
  return axes;
}

}  // namespace

void MassSum::add(const Convex& convex) {
  if (convex.round()) return add_round(convex);
  const std::vector<Vec3>& vertices = convex.vertices;
  for (const auto& face : convex.topology->faces) {
    for (std::size_t i = 2; i < face.size(); ++i) {
      add_tetrahedron({convex.centre, vertices[face[0]], vertices[face[i - 1]], vertices[face[i]]});
    }
  }
}

void MassSum::add_point(Vec3 point, double weight) {
  const Triple place = in_doubles(point);
  volume_ += weight;
  for (std::size_t i = 0; i < 3; ++i) moment_[i] += weight * place[i];
  add_products(place, weight);
}

void MassSum::add_products(const Triple& point, double weight) {
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) products_[i][j] += weight * point[i] * point[j];
  }
}

void MassSum::add_round(const Convex& convex) {
  const Vec3 core = convex.vertices[1] - convex.vertices[0];
  const double r = convex.radius, half = length(core) / 2;
  const double tube = 2 * std::numbers::pi * r * r * half,
               ball = 4 * std::numbers::pi * r * r * r / 3;
  const double across = tube * r * r / 4 + ball * r * r / 5;
  const double along = tube * half * half / 3 + ball * (half * half + 0.75 * half * r + r * r / 5);
  const Triple centre = in_doubles(convex.centre);
  volume_ += tube + ball;
  for (std::size_t i = 0; i < 3; ++i) {
    moment_[i] += (tube + ball) * centre[i];
    products_[i][i] += across;
  }
  add_products(centre, tube + ball);
  add_products(in_doubles(normalised(core)), along - across);
}

void MassSum::add_tetrahedron(const std::array<Vec3, 4>& corners) {
  const auto& [apex, a, b, c] = corners;
  const double volume = std::abs(dot(cross(b - a, c - a), a - apex)) / 6.0;
  Triple sum{};
  for (const Vec3& corner : corners) {
    const Triple point = in_doubles(corner);
    add_products(point, volume / 20);
    for (std::size_t i = 0; i < 3; ++i) sum[i] += point[i];
  }
  add_products(sum, volume / 20);
  volume_ += volume;
  for (std::size_t i = 0; i < 3; ++i) moment_[i] += volume * sum[i] / 4;
}

MassDistribution MassSum::distribution() const {
  const double volume = std::max(volume_, 1e-30);
  const Triple centre{moment_[0] / volume, moment_[1] / volume, moment_[2] / volume};
  Matrix m;
  for (std::size_t i = 0; i < 3; ++i) {
    for (std::size_t j = 0; j < 3; ++j) m[i][j] = products_[i][j] / volume - centre[i] * centre[j];
  }
  const Quat axes = diagonalise(m);
  const Position inertia{m[1][1] + m[2][2], m[0][0] + m[2][2], m[0][0] + m[1][1]};
  const Vec3 moments = inertia - Position{};
  const float least =
      std::max(kLeastInertiaShare * std::max({moments.x, moments.y, moments.z}), 1e-7F);
  // Rounding must not move the centre of a balanced shape, whose pose is then kept exactly.
  const Vec3 offset = Position{centre[0], centre[1], centre[2]} - Position{};
  const bool balanced = length_squared(offset) < 1e-12F * (moments.x + moments.y + moments.z);
  return {balanced ? Vec3{} : offset, axes, max(moments, {least, least, least})};
}

}  // namespace pileup::rigid
