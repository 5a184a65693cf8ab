#include "autopilot/floor_map.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "autopilot/handling.h"

namespace pileup::autopilot {
namespace {

constexpr float kFloorNormalY = 0.75F;  ///< Anything steeper is a wall.
constexpr float kHeadroom = 1.7F;
constexpr double kWidestMap = 2048, kWidestFineMap = 400;
/// Of layers, with each triangle counted as several, which bounds both the memory and the time.
constexpr std::size_t kMostMapWork = 8'000'000;
/// A tile with more triangles is left to rays, and a cell takes no more floors.
constexpr std::size_t kMostTileTriangles = 20'000, kMostCellFloors = 32;

using FaceCorners = std::array<Vec3, 3>;

bool is_apart_on(Vec3 axis, const FaceCorners& face, Vec3 centre, Vec3 half) {
  const auto [low, high] =
      std::minmax({dot(face[0], axis), dot(face[1], axis), dot(face[2], axis)});
  const float reach = dot(half, max(axis, -axis)), middle = dot(centre, axis);
  return low > middle + reach || high < middle - reach;
}

/// By separating axes.
bool face_meets_box(const FaceCorners& face, Vec3 centre, Vec3 half) {
  constexpr std::array<Vec3, 3> kAxes{{{0, 1, 0}, {1, 0, 0}, {0, 0, 1}}};
  for (const Vec3 axis : kAxes) {
    if (is_apart_on(axis, face, centre, half)) return false;
    for (std::size_t i = 0; i < 3; ++i) {
      if (is_apart_on(cross(face[(i + 1) % 3] - face[i], axis), face, centre, half)) return false;
    }
  }
  return !is_apart_on(cross(face[1] - face[0], face[2] - face[0]), face, centre, half);
}

/// Seen from above, with a little to spare so that no seam shows between two faces.
bool face_is_over(const FaceCorners& face, float x, float z) {
  const auto turn = [&](std::size_t i) {
    const Vec3 from = face[i], edge = face[(i + 1) % 3] - from;
    return (edge.x * (z - from.z) - edge.z * (x - from.x)) / (std::abs(edge.x) + std::abs(edge.z));
  };
  const auto [low, high] = std::minmax({turn(0), turn(1), turn(2)});
  return low > -2e-3F || high < 2e-3F;
}

/// The least and greatest x of the face between `z` and `z + 1`, with a little to spare.
std::pair<float, float> span_in_row(const FaceCorners& face, float z) {
  constexpr float kSpare = 0.05F;
  float left = 1e30F, right = -1e30F;
  for (std::size_t i = 0; i < 3; ++i) {
    const auto [from, to] = std::ranges::minmax(face[i], face[(i + 1) % 3], {}, &Vec3::z);
    if (to.z < z - kSpare || from.z > z + 1 + kSpare) continue;
    const float rate = (to.x - from.x) / (to.z - from.z + 1e-20F);
    const float first = from.z < z - kSpare ? from.x + (z - kSpare - from.z) * rate : from.x,
                last = to.z > z + 1 + kSpare ? to.x + (z + 1 + kSpare - to.z) * rate : to.x;
    left = std::min({left, first, last}), right = std::max({right, first, last});
  }
  return {left - kSpare, right + kSpare};
}

}  // namespace

/// Turns the triangles over one tile into its cells.
class TileRaster {
 public:
  TileRaster(const Ground& ground, FloorMap& map) : ground_(ground), map_(map) {}

  /// Returns how much work that was.
  std::size_t build(int column, int row) {
    const float side = kSide * map_.pitch_;
    const Position corner =
        map_.origin_ + Vec3{static_cast<float>(column) * side, 0, static_cast<float>(row) * side};
    gather(corner, side);
    if (found_.size() > kMostTileTriangles) return found_.size();
    visits_ = 0;
    const bool uniform =
        walls_.empty() && std::ranges::all_of(floors_, [](const FloorFace& floor) {
          return face_is_over(floor.corners, 0, 0) && face_is_over(floor.corners, kSide, 0) &&
                 face_is_over(floor.corners, 0, kSide) && face_is_over(floor.corners, kSide, kSide);
        });
    const int cells = uniform ? 1 : FloorMap::kTileCells;
    map_.tiles_[row * map_.columns_ + column] = {static_cast<std::uint32_t>(map_.cells_.size()),
                                                 true, false, uniform};
    const std::size_t layers_before = map_.cells_.size() + map_.layers_.size();
    for (const FloorFace& floor : floors_) add_floor(floor, cells);
    for (const FaceCorners& wall : walls_) add_wall(wall);
    for (int i = 0; i < cells * cells; ++i) finish_cell(samples_[i]);
    return map_.cells_.size() + map_.layers_.size() - layers_before + 8 * found_.size() +
           visits_ / 8;
  }

 private:
  static constexpr float kSide = FloorMap::kTileCells;

  struct FloorFace {
    FaceCorners corners;
    FloorMap::Plane plane;
  };
  struct Sample {
    float height = 0;
    FloorMap::Layer layer{};
  };

  void gather(Position corner, float side) {
    const Bounds all = ground_.bounds();
    ground_.overlap(
        {{corner.x, all.min.y, corner.z}, {corner.x + side, all.max.y, corner.z + side}}, found_);
    floors_.clear();
    walls_.clear();
    if (found_.size() > kMostTileTriangles) return;
    const Vec3 half{kSide / 2, static_cast<float>(all.max.y - all.min.y) + 1, kSide / 2};
    for (const std::uint32_t id : found_) {
      const GroundTriangle triangle = ground_.triangle(id, corner);
      FaceCorners face = triangle.corners;
      for (Vec3& point : face) point.x *= map_.per_metre_, point.z *= map_.per_metre_;
      if (!face_meets_box(face, flat(half), half)) continue;
      const Vec3 normal = triangle.normal;
      if (std::abs(normal.y) < kFloorNormalY) {
        walls_.push_back(face);
        continue;
      }
      FloorMap::Plane plane{0, -normal.x / normal.y * map_.pitch_,
                            -normal.z / normal.y * map_.pitch_, triangle.grip};
      plane.height = face[0].y - plane.at(face[0].x, face[0].z);
      floors_.push_back({face, plane});
    }
  }

  template <class Visit>
  void for_cells_under(const FaceCorners& face, int cells, const Visit& visit) {
    const Vec3 low = min(min(face[0], face[1]), face[2]),
               high = max(max(face[0], face[1]), face[2]);
    const auto cell = [&](float at) {
      return static_cast<int>(std::clamp(at, 0.0F, static_cast<float>(cells - 1)));
    };
    for (int z = cell(low.z); z <= cell(high.z); ++z) {
      const auto [left, right] =
          cells == 1 ? std::pair(0.0F, 0.0F) : span_in_row(face, static_cast<float>(z));
      for (int x = cell(left); x <= cell(right); ++x, ++visits_)
        visit(static_cast<float>(x) + 0.5F, static_cast<float>(z) + 0.5F, samples_[z * cells + x]);
    }
  }

  void add_floor(const FloorFace& floor, int cells) {
    const auto index = static_cast<std::uint32_t>(map_.planes_.size());
    for_cells_under(floor.corners, cells, [&](float x, float z, std::vector<Sample>& samples) {
      if (samples.size() == kMostCellFloors || !face_is_over(floor.corners, x, z)) return;
      if (map_.planes_.size() == index) map_.planes_.push_back(floor.plane);
      samples.push_back({floor.plane.at(x, z), {index & 0x1FFFFFFFU, 0, 0, 0}});
    });
  }

  void add_wall(const FaceCorners& wall) {
    constexpr Vec3 kBody{0.5F, (kHeadroom - kKerbHeight) / 2, 0.5F};
    for_cells_under(
        wall, FloorMap::kTileCells, [&](float x, float z, std::vector<Sample>& samples) {
          for (Sample& sample : samples) {
            if (!sample.layer.walled &&
                face_meets_box(wall, {x, sample.height + kKerbHeight + kBody.y, z}, kBody))
              sample.layer.walled = 1;
          }
        });
  }

  /// A floor with no headroom is left out, and what is over it is then a ledge or a ceiling.
  void finish_cell(std::vector<Sample>& samples) {
    std::ranges::sort(samples, [](const Sample& a, const Sample& b) {
      return a.height != b.height ? a.height > b.height : a.layer.index < b.layer.index;
    });
    std::vector<FloorMap::Layer>& layers = map_.layers_;
    const std::size_t first = layers.size();
    for (std::size_t i = 0; i < samples.size(); ++i) {
      if (i == 0 || samples[i - 1].height - samples[i].height > kHeadroom)
        layers.push_back(samples[i].layer);
    }
    if (samples.empty()) layers.push_back(FloorMap::kNoLayer);
    layers.back().last = 1;
    if (layers.size() == first + 1) {
      map_.cells_.push_back(layers.back());
      layers.pop_back();
    } else {
      map_.cells_.push_back({static_cast<std::uint32_t>(first) & 0x1FFFFFFFU, 0, 0, 1});
    }
    samples.clear();
  }

  const Ground& ground_;
  FloorMap& map_;
  std::size_t visits_ = 0;  ///< To the cells of this tile.
  std::vector<std::uint32_t> found_;
  std::vector<FloorFace> floors_;
  std::vector<FaceCorners> walls_;
  std::array<std::vector<Sample>, std::size_t{FloorMap::kTileCells} * FloorMap::kTileCells>
      samples_;
};

FloorMap::FloorMap(const Ground& ground, Position focus) {
  const Bounds all = ground.bounds();
  if (std::max(all.max.x - all.min.x, all.max.z - all.min.z) < kWidestFineMap)
    pitch_ = 0.5F, per_metre_ = 2;
  // With two tiles to spare all round, so that the ground's very edge is covered.
  const double side = kTileCells * pitch_;
  const auto lay_out = [&](double Position::*axis) {
    focus.*axis = std::clamp(focus.*axis, all.min.*axis, all.max.*axis);
    origin_.*axis = std::max(all.min.*axis, focus.*axis - kWidestMap / 2) - 2 * side;
    const double end = std::min(all.max.*axis, focus.*axis + kWidestMap / 2);
    return static_cast<int>((end - origin_.*axis) / side) + 3;
  };
  columns_ = lay_out(&Position::x);
  rows_ = lay_out(&Position::z);
  origin_.y = all.min.y;
  tiles_.resize(static_cast<std::size_t>(columns_) * rows_);

  const Vec3 middle = on_grid(focus) / kTileCells;
  const auto away = [&](int tile) {
    return std::max(std::abs(tile % columns_ - static_cast<int>(middle.x)),
                    std::abs(tile / columns_ - static_cast<int>(middle.z)));
  };
  std::vector<int> order(tiles_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, away);
  TileRaster raster(ground, *this);
  std::size_t work = 0;
  for (const int tile : order) {
    if (work < kMostMapWork) work += raster.build(tile % columns_, tile / columns_);
  }
  mark_covered();
}

void FloorMap::mark_covered() {
  for (int row = 1; row + 1 < rows_; ++row) {
    for (int column = 1; column + 1 < columns_; ++column) {
      bool covered = true;
      for (int i = 0; i < 9; ++i)
        covered &= tiles_[(row + i / 3 - 1) * columns_ + column + i % 3 - 1].built;
      tiles_[row * columns_ + column].covered = covered;
    }
  }
}

Vec3 FloorMap::on_grid(Position place) const {
  const Vec3 offset = place - origin_;
  return {offset.x * per_metre_, offset.y, offset.z * per_metre_};
}

bool FloorMap::covers(Position place) const {
  const Vec3 at = on_grid(place) / kTileCells;
  return at.x >= 0 && at.z >= 0 && at.x < static_cast<float>(columns_) &&
         at.z < static_cast<float>(rows_) &&
         tiles_[static_cast<int>(at.z) * columns_ + static_cast<int>(at.x)].covered;
}

const FloorMap::Plane* FloorMap::plane_near(Vec3 at, float reach, float& height) const {
  const auto x = static_cast<unsigned>(static_cast<int>(at.x)),
             z = static_cast<unsigned>(static_cast<int>(at.z));
  const unsigned column = x / kTileCells, row = z / kTileCells;
  if (column >= static_cast<unsigned>(columns_) || row >= static_cast<unsigned>(rows_))
    return nullptr;
  const Tile& tile = tiles_[row * columns_ + column];
  const std::uint32_t cell =
      tile.first_cell + (tile.uniform ? 0 : z % kTileCells * kTileCells + x % kTileCells);
  for (const Layer* layer = cells_[cell].is_list ? &layers_[cells_[cell].index] : &cells_[cell];;
       ++layer) {
    const Plane& plane = planes_[layer->index];
    height = plane.at(at.x - static_cast<float>(column * kTileCells),
                      at.z - static_cast<float>(row * kTileCells));
    if (height <= at.y + reach) return height >= at.y - reach && !layer->walled ? &plane : nullptr;
    if (layer->last) return nullptr;
  }
}

std::optional<FloorPoint> FloorMap::floor_near(Position place, float reach) const {
  float height = 0;
  const Plane* plane = plane_near(on_grid(place), reach, height);
  if (!plane) return std::nullopt;
  return FloorPoint{{place.x, origin_.y + height, place.z},
                    (square(plane->rise_x) + square(plane->rise_z)) * square(per_metre_),
                    plane->grip};
}

bool FloorMap::is_bare_between(Vec3 from, Vec3 to) const {
  const Vec3 low = min(from, to) / kTileCells, high = max(from, to) / kTileCells;
  const int left = static_cast<int>(low.x), right = static_cast<int>(high.x),
            first = static_cast<int>(low.z), last = static_cast<int>(high.z);
  if (low.x < 0 || low.z < 0 || right >= columns_ || last >= rows_ || right > left + 1 ||
      last > first + 1)
    return false;
  const auto is_bare = [&](int column, int row) {
    const Tile& tile = tiles_[row * columns_ + column];
    const Layer layer = cells_[tile.first_cell];
    const Plane& plane = planes_[layer.is_list ? 0 : layer.index];
    return tile.uniform && !layer.is_list && !layer.walled && plane.rise_x == 0 &&
           plane.rise_z == 0 &&
           std::max(std::abs(plane.height - from.y), std::abs(plane.height - to.y)) < kKerbHeight;
  };
  return is_bare(left, first) && is_bare(right, last) && is_bare(left, last) &&
         is_bare(right, first);
}

bool FloorMap::joins(Position from, Position to) const {
  const Vec3 start = on_grid(from), way = on_grid(to) - start;
  if (is_bare_between(start, start + way)) return true;
  // No stride passes over a whole cell.
  const int strides = static_cast<int>(std::max(std::abs(way.x), std::abs(way.z))) + 1;
  const Vec3 stride = way / static_cast<float>(strides);
  float height = 0;
  for (int i = 1; i < strides; ++i) {
    if (!plane_near(start + stride * static_cast<float>(i), kKerbHeight + 0.1F, height))
      return false;
  }
  return true;
}

}  // namespace pileup::autopilot
