#include "round/spawn_finder.h"

#include <algorithm>

namespace pileup::game {
namespace {

/// Of one search: before a round's first step, and then within a tick.
constexpr std::size_t kOpeningTries = 20'000, kTickTries = 500;
constexpr std::size_t kMaxCells = 1 << 18;
/// A circuit's grid goes right round it, packed so tight that a crowd on it starts in a jam. So of
/// a list longer than kLongGrid, only the first kGridFront come before the rows.
constexpr std::size_t kLongGrid = 256, kGridFront = 64;
constexpr int kRowPasses = 4;
/// A cell is this many tight slots wide and long.
constexpr int kCellColumns = 4, kCellRows = 2;

Vec3 outer_size(const CarSpec& spec) {
  Vec3 low, high;
  for (const Vec3 point : rest_points(spec)) {
    low = min(low, point);
    high = max(high, point);
  }
  return high - low;
}

}  // namespace

SpawnFinder::SpawnFinder(const Level& level, const RoadMap& map, const World& world)
    : level_(level), map_(map), world_(world), slots_(level.spawns) {
  pitch_ = outer_size(world.cars().specs()[0]) + Vec3{0.7F, 0, 1.1F};
  if (map.route_length() > 0) {
    if (level.route.races_only) slots_.clear();  // Its spawns are for roaming.
    if (slots_.size() > kLongGrid) slots_.resize(kGridFront);
    rows_from_ = slots_.empty() ? 0 : map.distance_along(slots_.back().position);
    rows_ = static_cast<int>(map.route_length() / (kRowPasses * pitch_.z));
  }

  spawns_used_ = slots_.size();
}

void SpawnFinder::seed_cells() {
  seeded_ = true;
  const Bounds bounds = world_.ground().bounds();
  std::vector<Position> seeds;
  for (const Spawn& spawn : level_.spawns) seeds.push_back(spawn.position);
  if (seeds.empty()) {
    Position above = lerp(bounds.min, bounds.max, 0.5);
    above.y = bounds.max.y + 1;
    const auto depth = static_cast<float>(bounds.max.y - bounds.min.y + 2);
    if (const auto hit = world_.ground().cast_ray(above, {0, -1, 0}, depth))
      seeds = {hit->position};
  }
  if (!seeds.empty()) home_ = seeds.front();
  for (const Position& seed : seeds) {
    const Vec3 offset = seed - home_;
    reach_cell(seed, static_cast<int>(std::lround(offset.x / (kCellColumns * pitch_.x))),
               static_cast<int>(std::lround(offset.z / (kCellRows * pitch_.z))));
  }
}

bool SpawnFinder::is_free(const Spawn& spot, std::uint32_t spec, CarId ignored) const {
  return in_world(spot.position) && world_.cars().has_room(spot, spec, ignored);
}

std::optional<Spawn> SpawnFinder::next_free(std::uint32_t spec, CarId ignored) {
  const std::size_t others = world_.cars().all().size() - level_.cars.size() - (ignored ? 1 : 0);
  const FailedSearch search{spec, others, world_.tick()};
  if (!ignored && failed_ == search) return {};
  failed_.reset();
  if (others == 0 || (cursor_tick_ != world_.tick() && !crowded_))
    cursor_ = std::min(cursor_, others);
  cursor_tick_ = world_.tick();
  crowded_ = false;
  for (std::size_t tries = 0; tries < (world_.tick() == 0 ? kOpeningTries : kTickTries); ++tries) {
    while (cursor_ >= slots_.size() && extend()) continue;
    if (cursor_ >= slots_.size()) {
      if (tries >= slots_.size()) break;
      cursor_ = 0;
    }
    const Spawn& slot = slots_[cursor_++];
    if (is_free(slot, spec, ignored)) return slot;
  }
  crowded_ = true;
  if (!ignored) failed_ = search;
  return {};
}

std::optional<Spawn> SpawnFinder::front_free(std::uint32_t spec, CarId ignored) {
  for (std::size_t i = 0; i < std::min<std::size_t>(slots_.size(), 64); ++i) {
    if (is_free(slots_[i], spec, ignored)) return slots_[i];
  }
  return next_free(spec, ignored);
}

std::optional<Spawn> SpawnFinder::free_on_route(float along, std::uint32_t spec,
                                                CarId ignored) const {
  for (int back = 0; back < 40; ++back) {
    // At the side first, out of the way of the fastest traffic.
    for (const float across : {0.6F, -0.6F, 0.0F}) {
      const Spawn spot = map_.place(along - static_cast<float>(back) * pitch_.z, across);
      if (is_free(spot, spec, ignored)) return spot;
    }
  }
  return {};
}

bool SpawnFinder::extend() { return add_row() || add_spare_spawn() || flood() || fill_cell(); }

bool SpawnFinder::add_spare_spawn() {
  if (spawns_used_ == level_.spawns.size()) return false;
  slots_.push_back(level_.spawns[spawns_used_++]);
  return true;
}

// The first pass leaves room between rows for the cars to drive off; later ones fill that in.
bool SpawnFinder::add_row() {
  if (next_row_ >= kRowPasses * rows_) return false;
  const int pass = next_row_ / rows_, row = next_row_ % rows_;
  ++next_row_;
  const float offset = static_cast<float>(kRowPasses * (row + 1) - pass) * pitch_.z;
  const float along = level_.route.closed ? rows_from_ - offset : offset;
  const float half_road = length(map_.place(along, 1).position - map_.place(along).position);
  const float room = half_road - pitch_.x / 2;
  const float side = std::min(room, 3.6F) / half_road;
  if (2 * room >= pitch_.x) {
    slots_.push_back(map_.place(along, -side));
    slots_.push_back(map_.place(along, side));
  }
  if (room >= pitch_.x || 2 * room < pitch_.x) slots_.push_back(map_.place(along));
  return true;
}

bool SpawnFinder::flood() {
  if (!seeded_) seed_cells();
  if (flooded_ >= cells_.size()) return false;
  const LatticeCell cell = cells_[flooded_++];
  slots_.push_back(slot_at(cell.middle));
  reach_cell(cell.middle, cell.x + 1, cell.z);
  reach_cell(cell.middle, cell.x - 1, cell.z);
  reach_cell(cell.middle, cell.x, cell.z + 1);
  reach_cell(cell.middle, cell.x, cell.z - 1);
  return true;
}

bool SpawnFinder::fill_cell() {
  // Columns and rows from a cell's middle, the roomiest first.
  static constexpr std::array<std::array<float, 2>, kCellColumns * kCellRows - 1> kOffsets{
      {{2, 1}, {2, 0}, {0, 1}, {1, 0}, {-1, 1}, {-1, 0}, {1, 1}}};
  if (filled_ >= kOffsets.size() * cells_.size()) return false;
  const auto [column, row] = kOffsets[filled_ / cells_.size()];
  const Position middle = cells_[filled_++ % cells_.size()].middle;
  if (const auto spot = drive_to(middle, middle.x + column * pitch_.x, middle.z + row * pitch_.z)) {
    slots_.push_back(slot_at(*spot));
  }
  return true;
}

void SpawnFinder::reach_cell(Position from, int x, int z) {
  const auto key = [&](double y) { return std::array{x, z, static_cast<int>(std::floor(y / 6))}; };
  if (cells_.size() >= kMaxCells || seen_cells_.contains(key(from.y))) return;
  const auto middle = drive_to(from, home_.x + static_cast<double>(x) * kCellColumns * pitch_.x,
                               home_.z + static_cast<double>(z) * kCellRows * pitch_.z);
  if (middle && seen_cells_.insert(key(middle->y)).second) cells_.push_back({*middle, x, z});
}

std::optional<Position> SpawnFinder::drive_to(Position from, double x, double z) const {
  const Ground& ground = world_.ground();
  const float climb = 0.3F * length(Position{x, from.y, z} - from) + 0.5F;
  const Position above{x, from.y + climb, z};
  if (!in_world(above)) return {};
  const auto floor = ground.cast_ray(above, {0, -1, 0}, 2 * climb);
  if (!floor || floor->normal.y < 0.93F) return {};
  const Vec3 way = floor->position - from;
  if (ground.cast_ray(from + Vec3{0, 0.5F, 0}, normalised(way), length(way))) return {};
  return floor->position;
}

Spawn SpawnFinder::slot_at(Position position) const {
  if (map_.route_length() > 0) {
    return {position, map_.place(map_.distance_along(position)).heading};
  }
  // Outward, so that a crowd spreads and does not pile up in its middle.
  return {position, position.z >= home_.z ? 0 : kPi};
}

}  // namespace pileup::game
