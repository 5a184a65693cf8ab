#include "persistence.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "pileup/app/bans_file.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::app {

Persistence::Persistence(const DataFolder& folder, const DaemonSettings& settings)
    : store_(folder.database()), bans_(store_) {
  if (!settings.bans_file.empty()) {
    use_bans_file(settings.bans_file, read_bans_file(settings.bans_file));
  }
  if (!settings.webhook.empty()) {
    webhook_.emplace(admin::WebhookOptions{settings.webhook, settings.webhook_token});
  }
}

void Persistence::connect(ServerHooks& hooks, std::optional<Server>& server) {
  hooks.banned = [this](const Visitor& who) -> std::optional<std::string> {
    const auto list = bans_.current();
    if (list->all().empty()) return std::nullopt;
    const store::Ban* ban = list->find(transport::PublicKey::parse(who.key),
                                       transport::parse_address(who.address), store::unix_now());
    return ban ? std::optional(store::ban_notice(*ban)) : std::nullopt;
  };
  hooks.ban = [this](const Visitor& who, const std::string& by, const std::string& reason,
                     double seconds) {
    store::Ban ban{who.key, who.name, plain_text(reason, store::kMaxReasonBytes),
                   store::unix_now()};
    if (seconds > 0) {
      ban.expires =
          ban.created + std::llround(std::clamp<double>(seconds, 1, store::kMaxBanSeconds));
    }
    disk_.add([this, ban, by] {
      try {
        bans_.add(ban);
      } catch (const std::runtime_error& error) {
        log::error("{}", error.what());  // It holds in memory all the same.
      }
      log::info("{} banned {} ({})", by.empty() ? "a vote" : by, ban.target, ban.name);
    });
  };
  hooks.value_stored = [this](const std::string& key, const std::string& value) {
    values_.write(key, value, disk_);
  };
  hooks.best_lap = [this](const BestLap& lap) {
    disk_.add([this, lap] { store_.add_lap(lap, store::unix_now()); });
  };
  hooks.round_ended = [this, &server](const RoundResult& round) {
    // Rounds of autopilots alone would push real results out.
    if (std::ranges::all_of(round.rows, [](const auto& row) { return row.player.autopilot; }))
      return;
    const store::StoredRound result{round, store::unix_now()};
    disk_.add([this, result] { store_.add_result(result.round, result.at); });
    if (webhook_) webhook_->post(result, server->settings().name, server->key());
  };
}

ScoreTable Persistence::records_table(const std::string& level, const std::string& key) {
  constexpr float kShownS = 10;
  ScoreTable table{.name = "records",
                   .title = plain_text("Lap records: " + level, kMaxCaptionBytes),
                   .columns = {"Pos", "Driver", "Car", "Lap"},
                   .seconds = kShownS};
  std::vector<store::LapRecord> records = store_.records(level);
  std::ranges::stable_sort(records, {}, [](const store::LapRecord& it) { return it.lap.seconds; });
  records.resize(std::min(records.size(), kMaxTableRows));
  for (const auto& [lap, at] : records) {
    if (lap.identity == key && table.own_row < 0)
      table.own_row = static_cast<std::int32_t>(table.rows.size());
    table.rows.push_back({std::to_string(table.rows.size() + 1),
                          plain_text(lap.name, kMaxCaptionBytes),
                          plain_text(lap.car, kMaxCaptionBytes), game::lap_time_text(lap.seconds)});
  }
  return table;
}

void Persistence::use_bans_file(const std::string& file, std::vector<store::Ban> bans) {
  if (std::exchange(bans_file_, file) != file) {
    bans_watch_ = {};
    if (!file.empty()) bans_watch_.add(file);
  }
  bans_.set_file_bans(std::move(bans));
}

bool Persistence::catch_up_on_bans() {
  if (bans_watch_.changed()) {
    try {
      bans_.set_file_bans(read_bans_file(bans_file_));
      log::info("reloaded {}", bans_file_);
    } catch (const InputError& error) {
      log::error("keeping the old bans: {}", error.what());
    }
  }
  return bans_.catch_up();
}

}  // namespace pileup::app
