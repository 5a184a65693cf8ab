// Winding means nothing here, so a floor cannot be told from the inside of a solid by looking at
// it. Instead areas are flooded, and the wide ones under open sky win.
#include "drivable_areas.h"

#include <algorithm>
#include <unordered_set>

#include "clearance.h"
#include "geometry.h"

namespace pileup::import {
namespace {

constexpr float kMinGroundNormalY = 0.84F;
constexpr float kMaxGradient = 0.55F;
constexpr float kBumperHeight = 0.35F;
constexpr std::size_t kMostPlacesInArea = 10'000, kMostPlaces = 60'000;
constexpr std::size_t kSeedsOfEachKind = 300;

struct DrivableArea {
  std::vector<GroundHit> places;
  std::size_t under_sky = 0;

  std::size_t walls = 0, drops = 0;  ///< Around its edge.

  /// Open sky counts for it, and drops all round, as on a roof, against it.
  double worth() const {
    const double exposed = static_cast<double>(drops) / static_cast<double>(walls + drops + 1);
    return static_cast<double>(places.size() + 4 * under_sky) * (1 - 0.75 * exposed);
  }
  bool is_indoors() const { return 20 * under_sky < places.size(); }
};

struct LevelFace {
  Position middle;
  double area = 0;
};

std::vector<LevelFace> level_faces(const Ground& ground) {
  const Position origin = lerp(ground.bounds().min, ground.bounds().max, 0.5);
  const std::uint32_t stride = ground.triangle_count() / 400'000 + 1;
  std::vector<LevelFace> faces;
  for (std::uint32_t id = 0; id < ground.triangle_count(); id += stride) {
    const GroundTriangle triangle = ground.triangle(id, origin);
    if (std::abs(triangle.normal.y) < kMinGroundNormalY) continue;
    const auto& [a, b, c] = triangle.corners;
    faces.push_back({origin + (a + b + c) / 3, length(cross(b - a, c - a)) / 2});
  }
  return faces;
}

/// Where the faces are densest: a town rather than the plain around it.
Position busiest_place(const std::vector<LevelFace>& faces) {
  const auto middle = [&](double Position::*axis) {
    std::vector<double> values;
    for (const LevelFace& face : faces) values.push_back(face.middle.*axis);
    std::sort(values.begin(), values.end());
    return (values[values.size() / 4] + values[values.size() - 1 - values.size() / 4]) / 2;
  };
  return {middle(&Position::x), middle(&Position::y), middle(&Position::z)};
}

/// Samples by count and by area, nearest to `focus` first.
std::vector<Position> seed_places(const Ground& ground, const std::vector<LevelFace>& faces,
                                  Position focus) {
  std::vector<Position> seeds;
  double total = 0, passed = 0;
  for (const LevelFace& face : faces) total += face.area;
  for (std::size_t i = 0; i < faces.size(); ++i) {
    passed += faces[i].area * kSeedsOfEachKind;
    if (passed < total && i % (faces.size() / kSeedsOfEachKind + 1) != 0) continue;
    if (passed >= total) passed = 0;
    seeds.push_back(faces[i].middle);
  }
  Position from{focus.x, ground.bounds().max.y + 1, focus.z};
  for (int layer = 0; layer < 8; ++layer) {
    const auto depth = static_cast<float>(from.y - ground.bounds().min.y);
    const std::optional<GroundHit> hit = ground_at(ground, from, 0, std::max(depth, 0.0F) + 1);
    if (!hit) break;
    seeds.push_back(hit->position);
    from.y = hit->position.y - 0.5;
  }
  const auto away = [&](Position p) { return length(from_above(to_vector(p) - to_vector(focus))); };
  std::stable_sort(seeds.begin(), seeds.end(),
                   [&](Position a, Position b) { return away(a) < away(b); });
  return seeds;
}

/// Floods a square lattice, on which each column may have a place on each storey.
class AreaFlood {
 public:
  AreaFlood(const Ground& ground, Position origin, double pitch)
      : ground_(ground), origin_(origin), pitch_(pitch), top_(ground.bounds().max.y) {}

  DrivableArea from(Position seed) {
    DrivableArea area;
    seed.x = origin_.x + pitch_ * std::round((seed.x - origin_.x) / pitch_);
    seed.z = origin_.z + pitch_ * std::round((seed.z - origin_.z) / pitch_);
    const float slack = kMaxGradient * static_cast<float>(pitch_);
    visit(ground_at(ground_, seed, slack, slack), area);
    for (std::size_t i = 0; i < area.places.size() && area.places.size() < kMostPlacesInArea; ++i) {
      const Position here = area.places[i].position;
      for (const auto& [x, z] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
        const Position next{here.x + x * pitch_, here.y, here.z + z * pitch_};
        if (visited_.contains(key(next))) continue;
        if (const std::optional<GroundHit> reached = drive_to(ground_, here, next)) {
          visit(reached, area);
        } else {
          const Vec3 way = next - here;
          const bool wall =
              ground_.cast_ray(here + kUpward * kBumperHeight, normalised(way), length(way))
                  .has_value();
          ++(wall ? area.walls : area.drops);
          if (!wall) brinks_.push_back(here);
        }
      }
    }
    return area;
  }

  std::size_t visited() const { return visited_.size(); }
  const std::vector<Position>& brinks() const { return brinks_; }

 private:
  std::uint64_t key(Position p) const {
    const auto step = [](double value) {
      return static_cast<std::uint64_t>(static_cast<std::int64_t>(std::round(value))) & 0x1FFFFF;
    };
    return step((p.x - origin_.x) / pitch_) << 42 | step((p.z - origin_.z) / pitch_) << 21 |
           step(p.y + 0.137);
  }

  void visit(const std::optional<GroundHit>& place, DrivableArea& area) {
    constexpr float kCarHeight = 1.8F;
    if (!place || place->normal.y < kMinGroundNormalY) return;
    if (!visited_.insert(key(place->position)).second) return;
    const auto to_sky = static_cast<float>(std::max(top_ - place->position.y, 0.0)) + 1;
    const auto roof = ground_.cast_ray(place->position + kUpward * 0.05F, kUpward, to_sky);
    if (roof && roof->distance < kCarHeight) return;
    area.places.push_back(*place);
    area.under_sky += !roof;
  }

  const Ground& ground_;
  Position origin_;
  double pitch_, top_;
  std::unordered_set<std::uint64_t> visited_;
  std::vector<Position> brinks_;
};

}  // namespace

std::optional<GroundHit> drive_to(const Ground& ground, Position from, Position to) {
  const float slack = kMaxGradient * length(to - from);
  const std::optional<GroundHit> hit = ground_at(ground, to, slack, slack);
  if (!hit || hit->normal.y < kMinGroundNormalY) return std::nullopt;
  const Vec3 way = hit->position - from;
  if (ground.cast_ray(from + kUpward * kBumperHeight, normalised(way), length(way)))
    return std::nullopt;
  return hit;
}

DrivablePlaces drivable_places(const Ground& ground) {
  const std::vector<LevelFace> faces = level_faces(ground);
  if (faces.empty()) return {};
  const Position focus = busiest_place(faces);
  const Vector size = size_of(ground.bounds());
  const double pitch = size.x * size.z < 60 * 60 ? 0.75 : size.x * size.z < 150 * 150 ? 1.5 : 3;

  AreaFlood flood(ground, focus, pitch);
  std::vector<DrivableArea> areas;
  // Once there is room for all, only the middle of the map is still worth a search.
  constexpr double kMiddle = 80;
  bool enough = false;
  for (const Position seed : seed_places(ground, faces, focus)) {
    if (enough && length(from_above(to_vector(seed) - to_vector(focus))) > kMiddle) break;
    const DrivableArea& area = areas.emplace_back(flood.from(seed));
    enough |= 2 * area.under_sky > kMostPlacesInArea && area.places.size() >= kMostPlacesInArea;
    if (flood.visited() > kMostPlaces) break;
  }
  const DrivableArea& best =
      *std::max_element(areas.begin(), areas.end(),
                        [](const auto& a, const auto& b) { return a.worth() < b.worth(); });

  // Any area with room to play will do, so that a town comes before the wider plain around it.
  constexpr double kRoomToPlay = 2000;  // Square metres.
  const auto rank = [&](const DrivableArea* area) {
    const double metres = static_cast<double>(area->places.size()) * pitch * pitch;
    return metres >= kRoomToPlay && area->walls > area->drops ? kInfinity : area->worth();
  };
  std::vector<const DrivableArea*> chosen;
  for (const DrivableArea& area : areas) {
    if (best.is_indoors() == area.is_indoors()) chosen.push_back(&area);
  }
  std::stable_sort(chosen.begin(), chosen.end(), [&](auto a, auto b) { return rank(a) > rank(b); });
  DrivablePlaces places{.brinks = flood.brinks(), .focus = focus};
  for (const DrivableArea* area : chosen) {
    std::vector<GroundHit>& list = rank(area) >= 0.2 * best.worth() ? places.main : places.lesser;
    list.insert(list.end(), area->places.begin(), area->places.end());
  }
  return places;
}

}  // namespace pileup::import
