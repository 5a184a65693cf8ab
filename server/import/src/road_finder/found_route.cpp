#include "road_finder/found_route.h"

#include <algorithm>
#include <functional>

#include "clearance.h"
#include "mesh/face_colours.h"
#include "road_finder/road_line.h"
#include "test_drive.h"

namespace pileup::import {
namespace {

using FaceTest = std::function<bool(const Triangle&)>;

bool is_grey(Colour colour, int brightest) {
  const auto [low, high] = std::minmax({colour.r, colour.g, colour.b});
  return high - low <= 32 && high <= brightest;
}

/// The guesses at which faces are road that rest on their names and colours, likeliest first.
std::vector<FaceTest> road_guesses(const Draft& draft, const FaceColours& colours) {
  const Mesh& mesh = draft.level.mesh;
  return {[&](const Triangle& face) {
            return draft.road_materials.contains(mesh.materials[face.material].name);
          },
          [&](const Triangle& face) { return is_grey(colours.of(face), 120); }};
}

/// Those that rest on shape alone: paler greys, each of a few materials, and then whatever lies
/// between walls and drops.
std::vector<FaceTest> shape_guesses(const Mesh& mesh, const FaceColours& colours) {
  constexpr std::size_t kFewMaterials = 6;
  std::vector<FaceTest> guesses{[&](const Triangle& face) {
    return is_grey(colours.of(face), 255) && mesh.materials[face.material].grip >= 0.9F;
  }};
  for (std::uint32_t i = 0; mesh.materials.size() <= kFewMaterials && i < mesh.materials.size();
       ++i)
    guesses.emplace_back([i](const Triangle& face) { return face.material == i; });
  guesses.emplace_back([](const Triangle&) { return true; });
  return guesses;
}

class RouteSearch {
 public:
  RouteSearch(const std::shared_ptr<const Ground>& ground, Draft& draft)
      : ground_(ground), draft_(draft) {
    if (!draft.spawn_lines.empty() || !draft.markers.empty()) own_start_ = draft.level.spawns[0];
  }

  /// Returns whether a loop on these faces became the route. With `stages`, the longest road on
  /// them is kept for take_stage().
  bool take_loop(const FaceTest& is_road, bool stages) {
    constexpr double kLeastArea = 400, kCoarsestPitch = 2.5;
    if (cells_ > kMaxRoadCells) return false;
    double area = 0;
    Mesh faces = level_faces_that(is_road, area);
    const double pitch = std::max(1.0, std::sqrt(1.5 * area / kMaxRoadCells));
    if (area < kLeastArea || pitch > kCoarsestPitch || std::ranges::count(areas_, area) > 0)
      return false;
    areas_.push_back(area);
    faces.vertices = draft_.level.mesh.vertices;
    const Ground road(faces);
    RoadGrid grid(*ground_, road, pitch);
    cells_ += grid.cells().size();
    if (take_loop(grid)) return true;
    if (stages) stages_.push_back(line_through(find_longest_road(grid), false, grid));
    if (!grid.bridge_gaps()) return false;
    if (stages) stages_.push_back(line_through(find_longest_road(grid), false, grid));
    return take_loop(grid);
  }

  bool take_stage() {
    constexpr double kShortestStage = 300;
    const auto metres = [](const Polyline& line) { return length_of(line, false); };
    std::ranges::stable_sort(stages_, std::greater{}, metres);
    return std::ranges::any_of(stages_, [&](const Polyline& line) {
      return metres(line) >= kShortestStage && take_if_drivable(line, false);
    });
  }

 private:
  Mesh level_faces_that(const FaceTest& test, double& area) const {
    const Mesh& mesh = draft_.level.mesh;
    Mesh chosen;
    for (const Triangle& face : mesh.triangles) {
      if (!mesh.materials[face.material].collides || !test(face)) continue;
      const auto corner = [&](int i) { return to_vector(mesh.vertices[face.vertices[i]]); };
      const Vector normal = cross(corner(1) - corner(0), corner(2) - corner(0));
      if (std::abs(normal.y) < 0.7 * length(normal)) continue;
      area += length(normal) / 2;
      chosen.triangles.push_back({face.vertices});
    }
    return chosen;
  }

  bool take_loop(const RoadGrid& grid) {
    constexpr int kLoopsTried = 3;
    int tried = 0;
    for (const std::vector<int>& loop : find_loops(grid)) {
      const Polyline line = line_through(loop, true, grid);
      if (line.empty()) continue;
      if (take_if_drivable(line, true)) return true;
      if (++tried == kLoopsTried) break;
    }
    return false;
  }

  /// Tries it one way and then the other, since a drop or a jump may allow only one.
  bool take_if_drivable(Polyline line, bool closed) {
    constexpr double kSlowest = 4, kLongestTrialS = 600;  // m/s and seconds.
    if (is_backward(line, closed, own_start_)) std::ranges::reverse(line);
    for (int way = 0; way < 2; ++way, std::ranges::reverse(line)) {
      if (closed) start_at_best_line(line, own_start_);
      Route route{.closed = closed, .races_only = true};
      for (const CentrePoint& point : line) {
        const Position place = to_position(point.position);
        const std::optional<GroundHit> hit = ground_at(*ground_, place, 1, 0.3F);
        route.points.push_back({hit ? hit->position : place, static_cast<float>(point.left),
                                static_cast<float>(point.right)});
      }
      const Position start = route.points[0].position;
      const Spawn pole{start, heading_of(route.points[2].position - start)};
      const double metres = length_of(line, closed);
      const TestDrive drive = test_drive(draft_.level, ground_, route, {&pole, 1},
                                         std::min(metres / kSlowest, kLongestTrialS));
      if (!drive.finished && drive.farthest < kSlowest * kLongestTrialS) continue;
      draft_.level.route = std::move(route);
      draft_.report.lap_length_m = metres;
      return true;
    }
    return false;
  }

  const std::shared_ptr<const Ground>& ground_;
  Draft& draft_;
  std::optional<Spawn> own_start_;
  std::vector<double> areas_;  ///< Of the guesses so far, of which two may choose the same faces.
  std::size_t cells_ = 0;
  std::vector<Polyline> stages_;
};

}  // namespace

void find_route(const std::shared_ptr<const Ground>& ground, Draft& draft) {
  const FaceColours colours(draft.level);
  RouteSearch search(ground, draft);
  for (const FaceTest& guess : road_guesses(draft, colours)) {
    if (search.take_loop(guess, true)) return;
  }
  if (search.take_stage()) return;
  for (const FaceTest& guess : shape_guesses(draft.level.mesh, colours)) {
    if (search.take_loop(guess, false)) return;
  }
}

}  // namespace pileup::import
