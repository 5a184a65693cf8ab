#include "road_finder/road_grid.h"

#include <algorithm>
#include <queue>

#include "clearance.h"
#include "drivable_areas.h"
#include "geometry.h"

namespace pileup::import {
namespace {

/// The grid goes this far past the road, to find the gaps in it.
constexpr int kMostStepsOffRoad = 2;
/// In metres: the longest gap that is bridged, and how far its two sides may differ in height.
constexpr double kWidestGap = 12, kLevelGap = 0.3;

/// `way` is an index of RoadCell::next.
Position stepped(Position from, std::size_t way, double metres) {
  (way % 2 == 0 ? from.x : from.z) += way < 2 ? metres : -metres;
  return from;
}

using CostedCell = std::pair<double, int>;
using CellQueue = std::priority_queue<CostedCell, std::vector<CostedCell>, std::greater<>>;

/// Shortest paths from one cell of each connected piece of road, by a cost that shuns its edges.
class PathForest {
 public:
  /// It grows from `root` alone, if that is given.
  explicit PathForest(const RoadGrid& grid, int root = kNoCell)
      : grid_(grid),
        costs_(grid.cells().size(), kInfinity),
        metres_(costs_.size()),
        parents_(costs_.size(), kNoCell) {
    if (root != kNoCell) grow_from(root);
    for (int cell = 0; root == kNoCell && cell < std::ssize(costs_); ++cell) {
      if (is_passable(cell) && costs_[cell] == kInfinity) grow_from(cell);
    }
  }

  /// The end of the longest path.
  int farthest() const {
    return static_cast<int>(std::ranges::max_element(metres_) - metres_.begin());
  }

  /// Where two paths meet head on they have gone round something. The cheapest such pairs of cells
  /// are in the middle of the road, and come first.
  std::vector<std::pair<int, int>> meetings() const {
    std::vector<std::pair<int, int>> found;
    for (int a = 0; a < std::ssize(costs_); ++a) {
      if (!is_passable(a)) continue;
      for (const int b : grid_.paved_neighbours(a)) {
        if (b > a && is_passable(b) && dot(arrival(a), arrival(b)) < -0.3) found.emplace_back(a, b);
      }
    }
    std::ranges::stable_sort(found, {},
                             [&](auto pair) { return costs_[pair.first] + costs_[pair.second]; });
    return found;
  }

  /// From `a` back to where the two paths part, and on to `b`.
  std::vector<int> path_between(int a, int b) const {
    std::vector<int> out, back;
    while (a != b && a != kNoCell && b != kNoCell) {
      int& later = costs_[a] > costs_[b] ? a : b;
      (&later == &a ? out : back).push_back(later);
      later = parents_[later];
    }
    if (a != b) return {};
    out.push_back(a);
    out.insert(out.end(), back.rbegin(), back.rend());
    return out;
  }

 private:
  bool is_passable(int cell) const { return grid_.cells()[cell].clearance >= 1.4; }

  void grow_from(int root) {
    constexpr double kRoomEnough = 10;
    CellQueue queue;
    queue.emplace(costs_[root] = 0, root);
    while (!queue.empty()) {
      const auto [cost, cell] = queue.top();
      queue.pop();
      if (cost > costs_[cell]) continue;
      for (const int next : grid_.paved_neighbours(cell)) {
        if (next == kNoCell || !is_passable(next)) continue;
        const RoadCell &from = grid_.cells()[cell], &to = grid_.cells()[next];
        const double room = std::min(to.clearance, kRoomEnough);
        // A bridged gap is for where there is no other way, and never a short cut.
        const double toll = (1 + 30 / (room * room)) * (to.bridged ? 1000 : 1);
        const double total = cost + distance(from.position, to.position) * toll;
        if (total >= costs_[next]) continue;
        parents_[next] = cell;
        metres_[next] = metres_[cell] + distance(from.position, to.position);
        queue.emplace(costs_[next] = total, next);
      }
    }
  }

  /// The way that the path to a cell was going over its last stretch.
  Vector arrival(int cell) const {
    int from = cell;
    for (int step = 0; step < 12 && parents_[from] != kNoCell; ++step) from = parents_[from];
    return unit(to_vector(grid_.cells()[cell].position) - to_vector(grid_.cells()[from].position));
  }

  const RoadGrid& grid_;
  std::vector<double> costs_, metres_;
  std::vector<int> parents_;
};

}  // namespace

RoadGrid::RoadGrid(const Ground& ground, const Ground& road, double pitch)
    : ground_(ground), road_(road), pitch_(pitch) {
  const Position origin = road.bounds().min;
  const std::uint32_t stride = road.triangle_count() / 5000 + 1;
  for (std::uint32_t id = 0; id < road.triangle_count(); id += stride) {
    const auto [a, b, c] = road.triangle(id, origin).corners;
    Position seed = origin + (a + b + c) / 3;
    seed.x = pitch * std::round(seed.x / pitch);
    seed.z = pitch * std::round(seed.z / pitch);
    reach(ground_at(ground, seed, 0.5F, 0.5F), kMostStepsOffRoad + 1);
    flood();
  }
  pave();
  measure_clearances();
}

std::uint64_t RoadGrid::key(Position place) const {
  const auto index = [&](double metres) {
    return static_cast<std::uint32_t>(static_cast<std::int64_t>(std::round(metres / pitch_)));
  };
  return std::uint64_t{index(place.x)} << 32 | index(place.z);
}

int RoadGrid::cell_at(Position place) const {
  int found = kNoCell;
  double least = 1.5;
  for (auto [entry, end] = columns_.equal_range(key(place)); entry != end; ++entry) {
    const double rise = std::abs(cells_[entry->second].position.y - place.y);
    if (rise < least || (rise == least && entry->second < found))
      least = rise, found = entry->second;
  }
  return found;
}

int RoadGrid::add_cell(Position place) {
  cells_.push_back({.position = place, .steps_off_road = kMostStepsOffRoad + 1});
  return columns_.emplace(key(place), static_cast<int>(cells_.size()) - 1)->second;
}

int RoadGrid::reach(const std::optional<GroundHit>& hit, int steps_off_road) {
  constexpr float kHeadroomNeeded = 1.8F;
  if (!hit) return kNoCell;
  int cell = cell_at(hit->position);
  if (cell == kNoCell) {
    if (ground_at(road_, hit->position, 0.1F, 0.3F)) steps_off_road = 0;
    if (steps_off_road > kMostStepsOffRoad || cells_.size() >= kMaxRoadCells ||
        ground_.cast_ray(hit->position + kUpward * 0.3F, kUpward, kHeadroomNeeded - 0.3F)) {
      return kNoCell;
    }
    cell = add_cell(hit->position);
  }
  if (steps_off_road < cells_[cell].steps_off_road) {
    cells_[cell].steps_off_road = steps_off_road;
    waiting_.push_back(cell);
  }
  return cell;
}

void RoadGrid::flood() {
  for (std::size_t i = 0; i < waiting_.size(); ++i) {
    const int cell = waiting_[i];
    for (std::size_t way = 0; way < 4; ++way) {
      const RoadCell here = cells_[cell];
      const Position to = stepped(here.position, way, pitch_);
      const int known = here.next[way];
      const int next = reach(known == kNoCell ? drive_to(ground_, here.position, to)
                                              : GroundHit{.position = cells_[known].position},
                             here.steps_off_road + 1);
      if (next == kNoCell) continue;
      cells_[cell].next[way] = next;
      cells_[next].next[(way + 2) % 4] = cell;
    }
  }
  waiting_.clear();
}

void RoadGrid::pave() {
  const auto is_road = [&](int cell) {
    return cell != kNoCell && cells_[cell].steps_off_road == 0;
  };
  const auto meets_road = [&](const RoadCell& cell, std::size_t way) {
    const int next = cell.next[way];
    return is_road(next) || (next != kNoCell && is_road(cells_[next].next[way]));
  };
  for (RoadCell& cell : cells_) {
    cell.paved = cell.steps_off_road == 0 || (meets_road(cell, 0) && meets_road(cell, 2)) ||
                 (meets_road(cell, 1) && meets_road(cell, 3));
  }
}

bool RoadGrid::bridge_gaps() {
  const int before = static_cast<int>(cells_.size());
  for (int cell = 0; cell < before && cells_.size() < kMaxRoadCells; ++cell) {
    for (std::size_t way = 0; way < 2; ++way) {
      if (cells_[cell].steps_off_road == 0 && paved_neighbours(cell)[way] == kNoCell)
        bridge_from(cell, way);
    }
  }
  bool any = false;
  for (int cell = 0; cell < std::ssize(cells_); ++cell) {
    any |= cells_[cell].bridged;
    for (std::size_t way = 0; way < 4 && cells_[cell].bridged; ++way) {
      const Position here = cells_[cell].position;
      const int next = cell_at(stepped(here, way, pitch_));
      if (next == kNoCell || std::abs(cells_[next].position.y - here.y) > kLevelGap) continue;
      cells_[cell].next[way] = next;
      cells_[next].next[(way + 2) % 4] = cell;
    }
  }
  measure_clearances();
  return any;
}

void RoadGrid::bridge_from(int cell, std::size_t way) {
  const Position from = cells_[cell].position;
  for (int steps = 2; steps * pitch_ <= kWidestGap; ++steps) {
    const int far = cell_at(stepped(from, way, steps * pitch_));
    if (far == kNoCell || cells_[far].steps_off_road > 0) continue;
    const Position to = cells_[far].position;
    if (std::abs(to.y - from.y) > kLevelGap ||
        ground_.cast_ray(from + kUpward * 0.3F, normalised(to - from), length(to - from))) {
      return;
    }
    for (int step = 1; step < steps; ++step) {
      const Position place = lerp(from, to, static_cast<double>(step) / steps);
      if (cell_at(place) == kNoCell) add_cell(place);
      RoadCell& between = cells_[cell_at(place)];
      if (between.paved) continue;
      between.position = place;
      between.paved = between.bridged = true;
    }
    return;
  }
}

std::array<int, 8> RoadGrid::paved_neighbours(int cell) const {
  const auto paved_next = [&](int from, std::size_t way) {
    const int next = from == kNoCell ? kNoCell : cells_[from].next[way];
    return next != kNoCell && cells_[next].paved ? next : kNoCell;
  };
  std::array<int, 8> found{};
  for (std::size_t way = 0; way < 4; ++way) {
    found[way] = paved_next(cell, way);
    found[4 + way] = paved_next(found[way], (way + 1) % 4);
  }
  return found;
}

void RoadGrid::measure_clearances() {
  CellQueue queue;
  for (int cell = 0; cell < std::ssize(cells_); ++cell) {
    if (!cells_[cell].paved) continue;
    const std::array<int, 8> around = paved_neighbours(cell);
    const bool at_edge = std::count(around.begin(), around.begin() + 4, kNoCell) > 0;
    cells_[cell].clearance = at_edge ? pitch_ / 2 : kWorldLimit;
    if (at_edge) queue.emplace(pitch_ / 2, cell);
  }
  while (!queue.empty()) {
    const auto [clearance, cell] = queue.top();
    queue.pop();
    if (clearance > cells_[cell].clearance) continue;
    for (const int next : paved_neighbours(cell)) {
      if (next == kNoCell) continue;
      const double farther = clearance + distance(cells_[cell].position, cells_[next].position);
      if (farther < cells_[next].clearance) queue.emplace(cells_[next].clearance = farther, next);
    }
  }
}

std::vector<std::vector<int>> find_loops(const RoadGrid& grid) {
  constexpr double kShortestLoop = 150, kOneMeeting = 25;
  constexpr std::size_t kMostMeetings = 500;
  const PathForest forest(grid);
  std::vector<Position> met;
  std::vector<std::vector<int>> loops;
  for (const auto& [a, b] : forest.meetings()) {
    const Position place = grid.cells()[a].position;
    const auto is_near = [&](Position other) { return distance(place, other) < kOneMeeting; };
    if (std::ranges::any_of(met, is_near)) continue;
    std::vector<int> loop = forest.path_between(a, b);
    if (static_cast<double>(loop.size()) * grid.pitch() < kShortestLoop) continue;
    met.push_back(place);
    loops.push_back(std::move(loop));
    if (met.size() == kMostMeetings) break;
  }
  std::ranges::stable_sort(loops, std::greater{}, [](const auto& loop) { return loop.size(); });
  return loops;
}

std::vector<int> find_longest_road(const RoadGrid& grid) {
  if (grid.cells().empty()) return {};
  const int end = PathForest(grid).farthest();
  const PathForest tree(grid, end);
  return tree.path_between(tree.farthest(), end);
}

}  // namespace pileup::import
