#include "pileup/app/bans_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "toml_file.h"

namespace pileup::app {
namespace {

/// A date alone is its midnight, and a time with no offset is UTC.
store::UnixTime unix_time_of(const toml::node& node) {
  if (!node.is_date() && !node.is_date_time()) {
    throw InputError("until: expected a date such as 2030-01-31, with no quotes");
  }
  const toml::date_time when =
      node.is_date() ? toml::date_time(node.as_date()->get()) : node.as_date_time()->get();
  const std::chrono::sys_days day =
      std::chrono::year(when.date.year) / int{when.date.month} / int{when.date.day};
  const store::UnixTime minutes = store::UnixTime{day.time_since_epoch().count()} * 1440 +
                                  when.time.hour * 60 + when.time.minute -
                                  (when.offset ? when.offset->minutes : 0);
  return std::max<store::UnixTime>(1, minutes * 60 + when.time.second);
}

void read_ban_key(std::string_view key, const toml::node& node, store::Ban& ban) {
  static const std::vector<std::string> kKeys{"target", "reason", "name", "until"};
  if (std::ranges::count(kKeys, key) == 0) throw InputError(unknown_key_text(key, kKeys));
  if (key == "until") {
    ban.expires = unix_time_of(node);
    return;
  }
  const std::string text = node.value_or("");
  if (!node.is_string() || !is_plain_text(text) || text.size() > store::kMaxReasonBytes) {
    throw InputError(fmt::format("{}: expected one line in quotes, of at most {} bytes", key,
                                 store::kMaxReasonBytes));
  }
  if (key == "target") ban.target = store::ban_target(text);
  if (key == "reason") ban.reason = text;
  if (key == "name") ban.name = text;
}

}  // namespace

std::vector<store::Ban> read_bans_file(const std::filesystem::path& file) {
  std::vector<store::Ban> bans;
  const toml::table table = read_toml_file(file);
  for (const auto& [name, list] : table) {
    if (name.str() != "ban" || !list.is_array_of_tables()) {
      throw InputError(place_of(file, list) + ": expected only [[ban]] tables");
    }
    for (const toml::node& entry : *list.as_array()) {
      store::Ban& ban = bans.emplace_back();
      for (const auto& [key, node] : *entry.as_table()) {
        try {
          read_ban_key(key.str(), node, ban);
        } catch (const InputError& error) {
          throw InputError(place_of(file, node) + ": " + error.what());
        }
      }
      if (ban.target.empty()) throw InputError(place_of(file, entry) + ": a ban needs a target");
    }
  }
  return bans;
}

}  // namespace pileup::app
