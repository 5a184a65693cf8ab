#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "pileup/game/tick_events.h"

namespace pileup::game {

/// What modes keep from round to round. A round's first use of each value is reported, so that its
/// journal can hold those values and no others.
class StoredValues {
 public:
  /// A value that was there before this round.
  void preload(const StoredValue& stored) { values_[stored.key] = {stored.value}; }
  /// Of keys and values. A replay lacks most of them, and so is told.
  std::uint64_t bytes = 0;

  std::string read(std::string_view key, std::uint32_t round, TickEvents& events);
  void write(std::string_view key, std::string_view value, std::uint32_t round, TickEvents& events);

 private:
  struct KeptValue {
    std::string value;
    std::uint32_t used_in_round = 0;
  };
  std::map<std::string, KeptValue, std::less<>> values_;
};

}  // namespace pileup::game
