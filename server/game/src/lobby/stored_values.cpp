#include "lobby/stored_values.h"

#include <fmt/core.h>

#include <utility>

#include "pileup/base/text.h"
#include "pileup/game/mode.h"
#include "pileup/physics/error.h"

namespace pileup::game {

std::string StoredValues::read(std::string_view key, std::uint32_t round, TickEvents& events) {
  const auto found = values_.find(key);
  if (found == values_.end()) return {};
  if (std::exchange(found->second.used_in_round, round) != round)
    events.values_read.push_back({found->first, found->second.value});
  return found->second.value;
}

void StoredValues::write(std::string_view key, std::string_view value, std::uint32_t round,
                         TickEvents& events) {
  if (key.empty() || key.size() > kMaxStoredKeyBytes || !is_plain_text(key))
    throw InputError(fmt::format("a key is plain text of 1 to {} bytes", kMaxStoredKeyBytes));
  if (value.size() > kMaxStoredValueBytes)
    throw InputError(fmt::format("a stored value has {} bytes at most", kMaxStoredValueBytes));
  const std::string old = read(key, round, events);
  if (old == value) return;
  const auto size = [&](std::string_view of) { return of.empty() ? 0 : key.size() + of.size(); };
  if (size(value) > size(old) && bytes + size(value) - size(old) > kMaxStoredBytes)
    throw InputError(fmt::format("stored values take {} MiB at most", kMaxStoredBytes >> 20));

  bytes += size(value) - size(old);
  StoredValue& stored = events.values_stored.emplace_back();
  stored = {std::string(key), std::string(value)};
  if (value.empty()) {
    values_.erase(stored.key);
  } else {
    values_[stored.key] = {stored.value, round};
  }
}

}  // namespace pileup::game
