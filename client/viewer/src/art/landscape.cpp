#include "art/landscape.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "art/ground_batches.h"
#include "art/mesh_parts.h"
#include "art/noise.h"
#include "art/random.h"

namespace pileup::viewer {
namespace {

constexpr double kCountryMargin = 350;
constexpr double kHorizon = 9000;
constexpr double kMostGridCells = 80;
constexpr double kGapUnderLevel = 0.35;
constexpr std::size_t kMostFittingSteps = 50'000'000;
constexpr std::size_t kMostTrees = 2000;

class HeightGrid {
 public:
  explicit HeightGrid(const Bounds& box)
      : corner_{box.min.x - kCountryMargin, 0, box.min.z - kCountryMargin} {
    const double width = box.max.x - box.min.x + 2 * kCountryMargin;
    const double depth = box.max.z - box.min.z + 2 * kCountryMargin;
    cell_ = std::max(14.0, std::sqrt(width * depth) / kMostGridCells);
    columns_ = static_cast<int>(width / cell_) + 3;
    rows_ = static_cast<int>(depth / cell_) + 3;
    nodes_.resize(static_cast<std::size_t>(columns_) * rows_);
  }

  /// Presses down the corners of every cell that a triangle is over.
  bool fit_under(const Mesh& mesh) {
    std::size_t steps = 0;
    for (const Triangle& triangle : mesh.triangles) {
      const Position a = mesh.vertices[triangle.vertices[0]];
      const Position b = mesh.vertices[triangle.vertices[1]];
      const Position c = mesh.vertices[triangle.vertices[2]];
      const auto [left, right] = std::minmax({a.x, b.x, c.x});
      const auto [near, far] = std::minmax({a.z, b.z, c.z});
      const double ceiling = std::min({a.y, b.y, c.y}) - kGapUnderLevel;
      for (int z = cell_of(near - corner_.z); z <= cell_of(far - corner_.z) + 1; ++z) {
        for (int x = cell_of(left - corner_.x); x <= cell_of(right - corner_.x) + 1; ++x, ++steps) {
          LandscapeNode& under = node(x, z);
          under = {under.cells_away == 0 ? std::min(under.height, ceiling) : ceiling, 0};
        }
      }
      if (steps > kMostFittingSteps) return false;
    }
    return true;
  }

  /// Carries those heights outward, and adds hills that grow with the distance.
  void fill() {
    std::deque<std::pair<int, int>> front;
    each_node([&](int x, int z) {
      if (node(x, z).cells_away == 0) front.emplace_back(x, z);
    });
    for (; !front.empty(); front.pop_front()) {
      const auto [x, z] = front.front();
      for (const auto& [nx, nz] : {std::pair{x - 1, z}, {x + 1, z}, {x, z - 1}, {x, z + 1}}) {
        if (node(nx, nz).cells_away >= 0) continue;
        node(nx, nz) = {node(x, z).height, node(x, z).cells_away + 1};
        front.emplace_back(nx, nz);
      }
    }
    for (int pass = 0; pass < 12; ++pass) each_node([&](int x, int z) { smooth(x, z); });
    each_node([&](int x, int z) {
      const double away = std::min(node(x, z).cells_away * cell_, 300.0);
      node(x, z).height += away * away / 1700 * (patch(x, z, 230, 1) + 0.3 * patch(x, z, 80, 2));
    });
  }

  Mesh hills() {
    Mesh mesh = blank_mesh(Surface::kGrass);
    const auto outward = [](int i, int count) { return i == 0 ? -1 : i == count - 1 ? 1 : 0; };
    each_node([&](int x, int z) {
      Position position = position_of(x, z);
      position.x += kHorizon * outward(x, columns_);
      position.z += kHorizon * outward(z, rows_);
      mesh.vertices.push_back(position);
      if (x == 0 || z == 0) return;
      const auto here = static_cast<std::uint32_t>(z * columns_ + x), above = here - columns_;
      mesh.triangles.push_back({{above - 1, above, here}});
      mesh.triangles.push_back({{above - 1, here, here - 1}});
    });
    return mesh;
  }

  /// Planted from the level outward, so that those left out are the farthest.
  Mesh trees() {
    Mesh mesh = blank_mesh(Surface::kPlain);
    Random random;
    std::size_t count = 0;
    for (int ring = 1; ring * cell_ < kCountryMargin * 0.6; ++ring) {
      each_node([&](int x, int z) {
        if (node(x, z).cells_away != ring || x == 0 || z == 0) return;
        const double wanted =
            (patch(x, z, 120, 3) - 0.3) * std::min(cell_ * cell_ / 90, 6.0) / ring;
        for (double i = random.between(0, 1); i < wanted && count < kMostTrees; ++i, ++count) {
          const float along = random.between(0, 0.6F), across = random.between(0, 0.4F);
          const int step = random.between(0, 1) < 0.5F ? -1 : 1;
          const Position here = position_of(x, z);
          add_tree(mesh,
                   here + (position_of(x + step, z) - here) * along +
                       (position_of(x, z + step) - here) * across,
                   random);
        }
      });
    }
    return mesh;
  }

 private:
  struct LandscapeNode {
    double height = 0;
    int cells_away = -1;  ///< From the level; -1 until known.
  };

  static void add_tree(Mesh& mesh, Position foot, Random& random) {
    const float size = random.between(6, 13), turn = random.between(0, 6);
    const auto channel = [&](float low, float high) {
      return static_cast<std::uint8_t>(random.between(low, high));
    };
    const auto at = [&](float share) { return foot + Vec3{0, size * share, 0}; };
    add_cone(mesh, at(-0.2F), size * 0.05F, size * 0.9F, turn, {104, 78, 56});
    if (random.between(0, 1) < 0.6F) {
      const Colour needles{channel(48, 70), channel(98, 122), channel(58, 72)};
      add_cone(mesh, at(0.14F), size * 0.3F, size * 0.62F, turn, needles);
      add_cone(mesh, at(0.46F), size * 0.21F, size * 0.6F, turn + 0.6F, needles);
    } else {
      const Colour leaves{channel(88, 160), channel(128, 150), channel(44, 60)};
      add_cone(mesh, at(0.46F), size * 0.36F, size * 0.42F, turn, leaves);
      add_cone(mesh, at(0.46F), size * 0.36F, size * -0.26F, turn, leaves);
    }
  }

  template <class Visit>
  void each_node(Visit visit) {
    for (int z = 0; z < rows_; ++z) {
      for (int x = 0; x < columns_; ++x) visit(x, z);
    }
  }

  void smooth(int x, int z) {
    if (node(x, z).cells_away == 0) return;
    node(x, z).height = (node(x - 1, z).height + node(x + 1, z).height + node(x, z - 1).height +
                         node(x, z + 1).height) /
                        4;
  }

  double patch(int x, int z, double size, std::uint32_t seed) const {
    return value_noise(static_cast<float>(x * cell_ / size), static_cast<float>(z * cell_ / size),
                       256, seed);
  }
  int cell_of(double offset) const { return static_cast<int>(offset / cell_); }
  LandscapeNode& node(int x, int z) {
    return nodes_[std::clamp(z, 0, rows_ - 1) * columns_ + std::clamp(x, 0, columns_ - 1)];
  }
  Position position_of(int x, int z) {
    return {corner_.x + x * cell_, node(x, z).height, corner_.z + z * cell_};
  }

  Position corner_;
  double cell_ = 0;
  int columns_ = 0, rows_ = 0;
  std::vector<LandscapeNode> nodes_;
};

}  // namespace

std::optional<Landscape> landscape_around(const Mesh& mesh) {
  HeightGrid grid(bounds_of(mesh));
  if (mesh.triangles.empty() || !grid.fit_under(mesh)) return std::nullopt;
  grid.fill();
  return Landscape{grid.hills(), grid.trees()};
}

Mesh sea_around(Position centre, double reach) {
  Mesh mesh = blank_mesh(Surface::kPlain);
  const auto far = static_cast<float>(reach + kHorizon);
  add_face(mesh,
           {centre + Vec3{-far, 0, -far}, centre + Vec3{far, 0, -far}, centre + Vec3{far, 0, far},
            centre + Vec3{-far, 0, far}},
           {});
  return mesh;
}

}  // namespace pileup::viewer
