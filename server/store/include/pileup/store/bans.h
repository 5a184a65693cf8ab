#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/transport/address.h"
#include "pileup/transport/keys.h"

namespace pileup::store {

/// Seconds since 1970, UTC.
using UnixTime = std::int64_t;

UnixTime unix_now();
/// As "2030-01-31 18:00 UTC".
std::string time_text(UnixTime time);

inline constexpr std::size_t kMaxReasonBytes = 160;
inline constexpr std::int64_t kMaxBanSeconds = 100LL * 365 * 86400;

struct Ban {
  std::string target;  ///< As ban_target() spells it.
  std::string name;    ///< Of the player, when it is known. Only a note.
  std::string reason;  ///< The player sees it.
  UnixTime created = 0;
  UnixTime expires = 0;  ///< 0 is never.
  bool from_file = false;

  bool holds(UnixTime now) const { return expires == 0 || expires > now; }
  bool operator==(const Ban&) const = default;
};

/// The one spelling of a player's key, an address or a range such as "203.0.113.0/24".
/// Throws InputError for anything else.
std::string ban_target(std::string_view text);

/// What the banned player is told.
std::string ban_notice(const Ban& ban);

/// Bans, parsed so that the tick can ask about each joiner.
class BanList {
 public:
  BanList() = default;
  /// Throws InputError for a bad target.
  explicit BanList(std::vector<Ban> bans);

  /// A ban that holds at `now` for this key or address, or null.
  const Ban* find(const transport::PublicKey& key, const transport::Address& address,
                  UnixTime now) const;
  /// A ban that holds at `now` for the first address of `target`, or null.
  const Ban* find_covering(std::string_view target, UnixTime now) const;
  const std::vector<Ban>& all() const { return bans_; }

 private:
  std::vector<Ban> bans_;
  std::multimap<transport::PublicKey, std::size_t> keys_;
  std::vector<std::pair<transport::AddressRange, std::size_t>> ranges_;
};

}  // namespace pileup::store
