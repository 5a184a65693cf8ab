#include "modes/grid.h"

#include <algorithm>

#include "pileup/physics/error.h"

namespace pileup::game {
namespace {

// Each holds a driver's tag for each place.
constexpr std::string_view kResultKey = "grid1/result", kBestLapKey = "grid1/best-lap";
constexpr std::size_t kTagBytes = 4;

/// FNV-1a, with its high bits folded down.
std::uint64_t scrambled(std::string_view text, std::uint64_t seed = 0) {
  std::uint64_t hash = 0xcbf29ce484222325 ^ seed;
  for (const char c : text) {
    hash = (hash ^ static_cast<std::uint8_t>(c)) * 0x100000001b3;
    hash ^= hash >> 29;
  }
  return hash * 0x9e3779b97f4a7c15;
}

std::string tag_of(const Match& match, PlayerId player) {
  const std::string& key = match.key(player);
  const std::uint64_t hash = scrambled(key.empty() ? match.player(player).name : key);
  std::string tag;
  for (std::size_t i = 0; i < kTagBytes; ++i) tag += static_cast<char>(hash >> (56 - 8 * i));
  return tag;
}

}  // namespace

void Grid::sort(const Match& match, std::vector<PlayerId>& field) {
  const std::string& order = match.rules().grid;
  if (order == "join") return;
  const std::string tags = match.stored(order == "best-lap" ? kBestLapKey : kResultKey);
  if (!draw_) draw_ = scrambled(tags, match.tick() << 20 | match.round().number);
  std::map<std::string, std::size_t> places;
  for (std::size_t at = 0; at < tags.size(); at += kTagBytes)
    places.emplace(tags.substr(at, kTagBytes), order == "reverse" ? tags.size() - at : at);

  std::vector<std::pair<std::uint64_t, PlayerId>> slots;
  for (const PlayerId id : field) {
    const std::string tag = tag_of(match, id);
    const auto known = places.find(tag);
    const std::uint64_t place = known == places.end() ? UINT64_MAX : known->second;
    slots.emplace_back(order == "random" ? scrambled(tag, *draw_) : place, id);
  }
  std::ranges::sort(slots);
  std::ranges::transform(slots, field.begin(), [](const auto& slot) { return slot.second; });
}

void Grid::note_leaver(const Match& match, PlayerId player) {
  if (match.competes(player)) leavers_[player] = tag_of(match, player);
}

void Grid::remember(Match& match, bool result) const {
  std::vector<Standing> rows(match.standings().begin(), match.standings().end());
  const auto store = [&](std::string_view key, const auto& counts) {
    std::string tags;
    for (const Standing& row : rows) {
      if (tags.size() == kMaxStoredValueBytes || !counts(row)) continue;
      const auto leaver = leavers_.find(row.player);
      if (leaver != leavers_.end()) {
        tags += leaver->second;
      } else if (match.has_player(row.player)) {
        tags += tag_of(match, row.player);
      }
    }
    try {
      match.store(key, tags);
    } catch (const InputError&) {  // Scripts have filled the store, so the last order stands.
    }
  };
  // Or quitting would earn pole position on a reversed grid.
  const auto stayed = [&](const Standing& row) {
    return !row.dnf || !leavers_.contains(row.player);
  };
  if (result) store(kResultKey, stayed);
  std::ranges::stable_sort(rows, {}, &Standing::best_lap_s);
  store(kBestLapKey, [](const Standing& row) { return row.best_lap_s > 0; });
}

}  // namespace pileup::game
