// The `export` command.
#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>
#include <regex>

#include "event_file.h"
#include "pileup/app/commands.h"
#include "pileup/app/data_folder.h"
#include "pileup/physics/error.h"
#include "pileup/store/store.h"

namespace pileup::app {
namespace {

/// Quoted, and behind an apostrophe if a spreadsheet might take it for a formula, number or date.
std::string text_cell(std::string_view text) {
  static const std::regex kNotText(
      "^([^a-z\x80-\xff]|\xef\xbc|(true|false)$|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)["
      "a-z]*[ ./-]*[0-9])",
      std::regex::icase);
  std::string cell = std::regex_search(text.begin(), text.end(), kNotText) ? "\"'" : "\"";
  for (const char c : text) {
    // Where the separator is a semicolon, a spreadsheet begins a new cell after one.
    if (cell.back() == ';' && c != ' ') cell += '\'';
    cell.append(c == '"' ? 2 : 1, c);
  }
  return cell + '"';
}

std::string time_cell(store::UnixTime at) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::gmtime(static_cast<std::time_t>(at)));
}

std::string seconds_cell(double seconds) {
  return seconds > 0 ? fmt::format("{:.3f}", seconds) : "";
}

std::string points_csv(store::Store& store, const Event& event) {
  const std::map<std::string, std::string> values = store.values();
  const std::vector<PointsRow> table = points_table(event, [&](std::string_view key) {
    const auto found = values.find(std::string(key));
    return found == values.end() ? "" : found->second;
  });
  std::string csv = "place,name,key,points";
  for (const EventRound& round : event.rounds) {
    if (round.points.empty()) continue;
    csv += "," + text_cell(round.plan.title + " place") + "," +
           text_cell(round.plan.title + " points");
  }
  for (std::size_t place = 1; const PointsRow& row : table) {
    csv += fmt::format("\r\n{},{},{},{}", place++, text_cell(row.name), row.key, row.points);
    for (std::size_t i = 0; i < event.rounds.size(); ++i) {
      const Placing& it = row.rounds[i];
      if (event.rounds[i].points.empty()) continue;
      csv += it.place == 0
                 ? ",,"
                 : fmt::format(",{},{}", it.dnf ? "DNF" : std::to_string(it.place), it.points);
    }
  }
  return csv;
}

std::string records_csv(store::Store& store) {
  std::string csv = "level,car,name,key,seconds,time";
  for (const auto& [lap, at] : store.records()) {
    csv += fmt::format("\r\n{},{},{},{},{},{}", text_cell(lap.level), text_cell(lap.car),
                       text_cell(lap.name), lap.identity, seconds_cell(lap.seconds), time_cell(at));
  }
  return csv;
}

std::string results_csv(store::Store& store) {
  std::string csv =
      "round,time,level,mode,place,name,key,car,status,laps,score,best_lap_s,finish_s";
  std::vector<store::StoredRound> results = store.results(store::kResultsKept);
  std::ranges::reverse(results);
  for (const auto& [round, at, id] : results) {
    for (const auto& [player, key, row] : round.rows) {
      const char* status = row.finished ? "finished" : "";
      if (row.out || row.dnf) status = row.dnf ? "DNF" : "out";
      csv += fmt::format("\r\n{},{},{},{},{},{},{},{},{},{},{},{},{}", id, time_cell(at),
                         text_cell(round.level), text_cell(round.mode), row.place,
                         text_cell(player.name), key, text_cell(player.car), status, row.laps,
                         row.score, seconds_cell(row.best_lap_s), seconds_cell(row.finish_s));
    }
  }
  return csv;
}

}  // namespace

std::string export_csv(const DaemonSettings& settings, const std::string& what) {
  if (what == "points" && settings.event.empty())
    throw InputError("points belong to an event; give its file with --event");
  store::Store store(existing_database(settings));
  // Without the byte order mark, Excel does not read names as UTF-8.
  const std::string csv = what == "points"    ? points_csv(store, read_event_file(settings.event))
                          : what == "records" ? records_csv(store)
                                              : results_csv(store);
  return "\xEF\xBB\xBF" + csv + "\r\n";
}

}  // namespace pileup::app
