#include "autopilot/viability_map.h"

#include <algorithm>
#include <bit>

#include "autopilot/handling.h"

namespace pileup::autopilot {
namespace {

constexpr double kWidestLattice = 1024;
constexpr std::size_t kMostLatticeNodes = 250'000;
constexpr std::uint16_t kEveryHeading = 0xFFFF;

struct LatticeMove {
  int x, z;
};
/// One for each heading. After a move, a car may take the next heading to either side.
constexpr LatticeMove kLatticeMoves[] = {{2, 0},  {2, 1},  {2, 2},  {1, 2},   {0, 2},   {-1, 2},
                                         {-2, 2}, {-2, 1}, {-2, 0}, {-2, -1}, {-2, -2}, {-1, -2},
                                         {0, -2}, {1, -2}, {2, -2}, {2, -1}};

int lattice_heading(Vec3 direction) {
  const float x = std::abs(direction.x), z = std::abs(direction.z);
  const int turn = (z > 0.24F * x) + (z > 0.72F * x) + (0.72F * z > x) + (0.24F * z > x);
  const int half = direction.x >= 0 ? turn : 8 - turn;
  return direction.z >= 0 ? half : (16 - half) % 16;
}

}  // namespace

ViabilityMap::ViabilityMap(const FloorMap& floors, const Bounds& ground,
                           std::span<const Spawn> spawns) {
  if (spawns.empty()) return;
  const auto lay_out = [&](double Position::*axis) {
    const double focus = std::clamp(spawns[0].position.*axis, ground.min.*axis, ground.max.*axis);
    // With room to spare, so that the edge of the ground is not taken for that of the lattice.
    origin_.*axis = std::max(ground.min.*axis - 4, focus - kWidestLattice / 2);
    return static_cast<int>(std::min(ground.max.*axis + 5 - origin_.*axis, kWidestLattice));
  };
  columns_ = lay_out(&Position::x);
  rows_ = lay_out(&Position::z);
  origin_.y = ground.min.y;
  tops_.resize(static_cast<std::size_t>(columns_) * rows_);
  for (const Spawn& spawn : spawns) {
    const Vec3 at = spawn.position - origin_;
    add(floors, static_cast<int>(at.x), static_cast<int>(at.z), at.y);
  }
  flood(floors);
  prune();
  top_copies_.resize(tops_.size());
  for (std::size_t i = 0; i < tops_.size(); ++i) {
    const Node& node = nodes_[tops_[i]];
    if (tops_[i] != kNone) top_copies_[i] = {node.height, node.headings, node.below != kNone};
  }
}

std::uint32_t ViabilityMap::find(int x, int z, float height, float reach) const {
  std::uint32_t id = inside(x, z) ? tops_[z * columns_ + x] : kNone;
  while (id != kNone && std::abs(nodes_[id].height - height) > reach) id = nodes_[id].below;
  return id;
}

std::uint32_t ViabilityMap::neighbour(const Node& node, int dx, int dz) const {
  return find(node.x + dx, node.z + dz, node.height, 1.2F);
}

void ViabilityMap::add(const FloorMap& floors, int x, int z, float height) {
  constexpr float kRise = 0.7F, kEasyGradient = 0.4F;
  if (!inside(x, z) || find(x, z, height, 2 * kRise) != kNone) return;
  const Position middle =
      origin_ + Vec3{static_cast<float>(x) + 0.5F, height, static_cast<float>(z) + 0.5F};
  const std::optional<FloorPoint> floor = floors.floor_near(middle, kRise);
  if (!floor) return;
  // Finer cells may have a wall that passes between two nodes.
  for (const Vec3 aside : {Vec3{-0.4F, 0, -0.4F}, {0.4F, 0, -0.4F}, {-0.4F, 0, 0.4F}}) {
    if (floors.pitch() < 1 && !floors.floor_near(floor->position + aside, kRise)) return;
  }
  std::uint32_t& top = tops_[z * columns_ + x];
  nodes_.push_back({(floor->position - origin_).y, top, static_cast<std::int16_t>(x),
                    static_cast<std::int16_t>(z), 0,
                    floor->slope_squared > square(kEasyGradient * std::min(floor->grip, 1.0F)),
                    !floors.covers(middle) || !inside(x - 2, z - 2) || !inside(x + 2, z + 2)});
  top = static_cast<std::uint32_t>(nodes_.size() - 1);
}

void ViabilityMap::flood(const FloorMap& floors) {
  std::size_t next = 1;
  for (; next < nodes_.size() && nodes_.size() < kMostLatticeNodes; ++next) {
    const Node node = nodes_[next];
    for (const auto [x, z] : {LatticeMove{1, 0}, {-1, 0}, {0, 1}, {0, -1}})
      add(floors, node.x + x, node.z + z, node.height);
  }
  whole_ = next == nodes_.size();
  for (; next < nodes_.size(); ++next) nodes_[next].frontier = true;
}

bool ViabilityMap::has_room(const Node& node) const {
  constexpr float kBump = 0.2F;  // Metres above or below the ground to either side.
  for (const auto [x, z] : {LatticeMove{1, 0}, {0, 1}, {1, 1}, {1, -1}}) {
    const std::uint32_t a = neighbour(node, x, z), b = neighbour(node, -x, -z);
    if (nodes_[a].frontier || nodes_[b].frontier) return true;
    if (a == kNone || b == kNone ||
        std::abs(nodes_[a].height + nodes_[b].height - 2 * node.height) > 2 * kBump)
      return false;
  }
  return !node.steep;
}

std::uint16_t ViabilityMap::moves_from(const Node& node) const {
  if (node.frontier) return kEveryHeading;
  if (!has_room(node)) return 0;
  unsigned headings = 0;
  for (unsigned i = 0; i < 16; ++i)
    headings |= neighbour(node, kLatticeMoves[i].x, kLatticeMoves[i].z) != kNone ? 1U << i : 0;
  return static_cast<std::uint16_t>(headings);
}

void ViabilityMap::prune() {
  std::vector<std::uint32_t> changed;
  for (std::uint32_t id = 1; id < nodes_.size(); ++id) {
    Node& node = nodes_[id];

    node.headings = moves_from(node);
    if (node.headings != kEveryHeading) changed.push_back(id);
  }
  while (!changed.empty()) {
    const Node node = nodes_[changed.back()];
    changed.pop_back();
    const unsigned ways_on =
        node.headings | std::rotl(node.headings, 1) | std::rotr(node.headings, 1);
    for (unsigned heading = 0; heading < 16; ++heading) {
      const auto bit = static_cast<std::uint16_t>(1U << heading);
      if (ways_on & bit) continue;
      const std::uint32_t id =
          neighbour(node, -kLatticeMoves[heading].x, -kLatticeMoves[heading].z);
      Node& before = nodes_[id];
      if (before.frontier || !(before.headings & bit)) continue;
      before.headings ^= bit;
      changed.push_back(id);
    }
  }
}

std::optional<std::uint16_t> ViabilityMap::headings_at(Vec3 at) const {
  constexpr float kReach = 1.2F;
  const int x = static_cast<int>(at.x), z = static_cast<int>(at.z);
  if (!inside(x, z)) return std::nullopt;
  const ColumnTop& top = top_copies_[z * columns_ + x];
  if (std::abs(top.height - at.y) <= kReach) return top.headings;
  const std::uint32_t id = top.more ? find(x, z, at.y, kReach) : kNone;
  return id == kNone ? std::nullopt : std::optional(nodes_[id].headings);
}

bool ViabilityMap::has_way_on(Position place) const {
  return headings_at(place - origin_).value_or(0) != 0;
}

bool ViabilityMap::leads_on(Position place, Vec3 direction) const {
  const Vec3 at = place - origin_;
  if (const auto headings = headings_at(at))
    return (*headings >> lattice_heading(direction) & 1) != 0;
  return !whole_ || !inside(static_cast<int>(at.x), static_cast<int>(at.z));
}

}  // namespace pileup::autopilot
