#include "list_page.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

namespace pileup::list {
namespace {

constexpr std::string_view kPageHead = R"(<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Pileup servers</title>
<style>
body { font: 16px system-ui, sans-serif; background: #0e121c; color: #f5f7fa; margin: 2em auto; max-width: 46em; padding: 0 1em }
ul { list-style: none; padding: 0 }
li { display: flex; gap: 1em; align-items: center; background: #1b2233; border-radius: 8px; padding: .8em 1em; margin: .5em 0 }
li div { flex: 1; overflow-wrap: anywhere }
small, p { color: #a8b2c2 }
a { background: #ff8a24; color: #0e121c; font-weight: bold; text-decoration: none; padding: .5em 1em; border-radius: 6px }
</style>
<h1>Pileup servers</h1>
)";

std::string html_text(std::string_view text) {
  std::string out;
  for (const char c : text) {
    const bool special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    out += special ? fmt::format("&#{};", static_cast<int>(c)) : std::string(1, c);
  }
  return out;
}

}  // namespace

std::string list_json(std::span<const ListedServer> servers) {
  nlohmann::json rows = nlohmann::json::array();
  for (const auto& [address, link, status] : servers) {
    rows.push_back({{"address", address.text()},
                    {"link", link},
                    {"name", status.name},
                    {"level", status.level},
                    {"mode", status.mode},
                    {"players", status.players},
                    {"max_players", status.max_players},
                    {"locked", status.locked}});
  }
  return nlohmann::json{{"format", 1}, {"servers", std::move(rows)}}.dump() + "\n";
}

std::string list_page(std::span<const ListedServer> servers) {
  std::string page(kPageHead);
  page += servers.empty() ? "<p>No server is listed just now.</p>\n<ul>\n" : "<ul>\n";
  for (const auto& [address, link, status] : servers) {
    page += fmt::format(
        "<li><div><b><bdi>{}</bdi></b><br><small><bdi>{}</bdi>, <bdi>{}</bdi>{}<br>{}</small></div>"
        "{}/{}{}\n",
        html_text(status.name), html_text(status.level), html_text(status.mode),
        status.locked ? ", private" : "", address.text(), status.players, status.max_players,
        link.empty() ? "" : fmt::format(R"( <a href="{}" rel="nofollow">Drive</a>)", link));
  }
  return page + "</ul>\n";
}

}  // namespace pileup::list
