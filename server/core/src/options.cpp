#include "pileup/server/options.h"

#include <fmt/core.h>

#include "access_policy.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup {

void validate(const ServerSettings& settings) {
  const auto check_range = [](std::string_view key, double value, double least, double most) {
    if (value >= least && value <= most) return;
    throw InputError(fmt::format("{}: must be from {} to {}, not {}", key, least, most, value));
  };
  if (settings.name.size() > wire::kMaxServerNameBytes || !is_plain_text(settings.name)) {
    throw InputError(
        fmt::format("name: must be plain text of {} bytes at most", wire::kMaxServerNameBytes));
  }
  validate(settings.rules);
  check_range("max_players", settings.max_players, 1, 65'536);
  check_range("grace_s", settings.grace_s, 0, 3600);
  check_range("snapshot_rate", settings.snapshot_rate, 1, kMaxTickRate);
  check_range("client_kbit", settings.client_kbit, 32, 100'000);
  check_range("download_kbit", settings.download_kbit, 64, 1e7);
  check_range("all_downloads_kbit", settings.all_downloads_kbit, 64, 1e7);
  if (settings.password.size() > wire::kMaxPasswordBytes) {
    throw InputError(fmt::format("password: must be {} bytes at most", wire::kMaxPasswordBytes));
  }
  if (settings.require_ticket && settings.ticket_issuers.empty()) {
    throw InputError("require_ticket: needs at least one key in ticket_issuers");
  }
  const core::AccessPolicy parses_every_key(settings);
}

}  // namespace pileup
