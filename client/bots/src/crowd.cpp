#include "pileup/bots/crowd.h"

#include <algorithm>
#include <utility>

namespace pileup::bots {
namespace {

constexpr double kCellMetres = 32;
constexpr std::size_t kMostSeen = 16;

std::uint64_t line_of(double metres) {
  return static_cast<std::uint64_t>(std::clamp(metres + kWorldLimit, 0.0, 2 * kWorldLimit) /
                                    kCellMetres);
}

}  // namespace

void Crowd::replace(std::vector<Member>& members) {
  members_.swap(members);
  entries_.clear();
  for (std::uint32_t i = 0; i < members_.size(); ++i) {
    const Position at = members_[i].motion.position;
    entries_.push_back({line_of(at.z) << 32 | line_of(at.x), i, static_cast<float>(at.x),
                        static_cast<float>(at.z)});
  }
  std::ranges::sort(entries_, {}, &Entry::cell);
}

void Crowd::near(const Member& self, float radius, std::vector<CarMotion>& found) const {
  thread_local std::vector<std::pair<float, std::uint32_t>> closest;
  closest.clear();
  const Position at = self.motion.position;
  for (std::uint64_t row = line_of(at.z - radius); row <= line_of(at.z + radius); ++row) {
    const std::uint64_t last = row << 32 | line_of(at.x + radius);
    auto entry =
        std::ranges::lower_bound(entries_, row << 32 | line_of(at.x - radius), {}, &Entry::cell);
    for (; entry != entries_.end() && entry->cell <= last; ++entry) {
      const float squared = length_squared(Position{entry->x, at.y, entry->z} - at);
      if (squared <= radius * radius) closest.emplace_back(squared, entry->member);
    }
  }
  // One of them is itself.
  if (closest.size() > kMostSeen + 1) {
    std::ranges::nth_element(closest, closest.begin() + kMostSeen + 1);
    closest.resize(kMostSeen + 1);
  }
  found.clear();
  for (const auto& [squared, index] : closest) {
    const Member& other = members_[index];
    if (other.driver == self.driver) continue;
    found.push_back(other.motion);
    found.back().position += other.motion.velocity * static_cast<float>(self.time - other.time);
  }
}

}  // namespace pileup::bots
