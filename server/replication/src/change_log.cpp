#include "pileup/replication/change_log.h"

#include <algorithm>
#include <atomic>
#include <mutex>

namespace pileup::replication {

std::size_t ChangeLog::Hash::operator()(const Key& key) const {
  return (key.id * 8 + key.type) ^ (key.name.empty() ? 0 : std::hash<std::string>{}(key.name));
}

ChangeLog::Fact& ChangeLog::change(const Key& key, bool described, bool ended) {
  if (changes_.size() > 2 * facts_.size() + 16)
    std::erase_if(changes_, std::mem_fn(&Change::stale));
  Facts::value_type& entry = *facts_.try_emplace(key).first;
  Fact& fact = entry.second;
  ended_ += std::size_t{ended} - std::size_t{fact.ended};
  fact.version = ++newest_;
  fact.described = described;
  fact.ended = ended;
  fact.bytes.clear();
  changes_.push_back({newest_, &entry});
  return fact;
}

void ChangeLog::touch(const Key& key) { change(key, false, false); }
std::string& ChangeLog::set(const Key& key) { return change(key, true, false).bytes; }
std::string& ChangeLog::end(const Key& key) { return change(key, true, true).bytes; }

void ChangeLog::clear() {
  facts_.clear();
  changes_.clear();
  newest_ = forgotten_ = ended_ = 0;
}

void ChangeLog::read_one(Cursor& cursor, std::string& out) {
  auto next = std::ranges::upper_bound(changes_, cursor.read, {}, &Change::version);
  for (; next != changes_.end(); ++next) {
    auto& [key, fact] = *next->fact;
    if (next->stale() || (fact.ended && fact.version <= cursor.since)) continue;
    if (const std::atomic_ref described(fact.described); !described.load()) {
      static std::mutex describing;
      const std::lock_guard lock(describing);
      if (!described.load()) describe_(key, fact.bytes);
      described.store(true);
    }
    out += fact.bytes;
    cursor.read = fact.version;
    return;
  }
  cursor.read = newest_;
}

void ChangeLog::forget(std::uint64_t passed_by_all) {
  if (ended_ == 0) return;
  std::erase_if(changes_, std::mem_fn(&Change::stale));
  std::erase_if(changes_, [&](const Change& last) {
    if (!last.fact->second.ended || (last.version > passed_by_all && ended_ <= kMostEnded)) {
      return false;
    }
    forgotten_ = last.version;
    --ended_;
    facts_.erase(facts_.find(last.fact->first));
    return true;
  });
}

}  // namespace pileup::replication
