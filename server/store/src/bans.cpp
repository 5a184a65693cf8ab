#include "pileup/store/bans.h"

#include <fmt/chrono.h>

#include <ctime>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::store {
namespace {

bool names_addresses(std::string_view target) {
  return target.find_first_of(".:") != std::string_view::npos;
}

}  // namespace

UnixTime unix_now() { return std::time(nullptr); }

std::string time_text(UnixTime time) {
  return fmt::format("{:%Y-%m-%d %H:%M} UTC", fmt::gmtime(static_cast<std::time_t>(time)));
}

std::string ban_target(std::string_view text) {
  try {
    if (names_addresses(text)) return transport::AddressRange::parse(text).text();
    return transport::PublicKey::parse(text).text();
  } catch (const InputError&) {
    throw InputError(
        fmt::format("'{}' is not a player's key, an address or a range such as 203.0.113.0/24",
                    plain_text(text, 80)));
  }
}

std::string ban_notice(const Ban& ban) {
  std::string notice = "you are banned";
  if (ban.expires != 0) notice += " until " + time_text(ban.expires);
  return ban.reason.empty() ? notice : notice + ": " + ban.reason;
}

BanList::BanList(std::vector<Ban> bans) : bans_(std::move(bans)) {
  for (std::size_t index = 0; index < bans_.size(); ++index) {
    const std::string& target = bans_[index].target;
    if (names_addresses(target)) {
      ranges_.emplace_back(transport::AddressRange::parse(target), index);
    } else {
      keys_.emplace(transport::PublicKey::parse(target), index);
    }
  }
}

const Ban* BanList::find(const transport::PublicKey& key, const transport::Address& address,
                         UnixTime now) const {
  for (auto [match, end] = keys_.equal_range(key); match != end; ++match) {
    if (bans_[match->second].holds(now)) return &bans_[match->second];
  }
  for (const auto& [range, index] : ranges_) {
    if (range.contains(address) && bans_[index].holds(now)) return &bans_[index];
  }
  return nullptr;
}

const Ban* BanList::find_covering(std::string_view target, UnixTime now) const {
  if (!names_addresses(target)) return nullptr;
  return find({}, transport::parse_address(target.substr(0, target.find('/'))), now);
}

}  // namespace pileup::store
