#include "pileup/admin/client.h"

#include <fmt/format.h>

#include <utility>

#include "api.h"
#include "pileup/base/text.h"
#include "pileup/http/client.h"
#include "pileup/physics/error.h"

namespace pileup::admin {
namespace {

constexpr std::chrono::seconds kLevelLoadLimit{300};
constexpr std::chrono::seconds kCallLimit{30};
constexpr std::chrono::seconds kHealthLimit{4};  // Within a container's check.

using TextRow = std::vector<std::string>;

std::size_t character_count(const std::string& text) {
  return static_cast<std::size_t>(
      std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0) != 0x80; }));
}

std::string aligned(const std::vector<TextRow>& rows) {
  std::vector<std::size_t> widths(rows.front().size());
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      widths[i] = std::max(widths[i], character_count(row[i]));
    }
  }
  std::string text;
  for (const TextRow& row : rows) {
    for (std::size_t i = 0; i + 1 < row.size(); ++i) {
      text += row[i] + std::string(widths[i] + 2 - character_count(row[i]), ' ');
    }
    text += row.back() + "\n";
  }
  return text;
}

std::string field_text(const std::string& name, const Json& value) {
  if (name == "expires" && value == 0) return "never";
  if (name == "expires" || name == "at") return store::time_text(value);
  if (name == "standings") return value.empty() ? "" : field_text("name", value[0].at("name"));
  if (value.is_number_float()) return fmt::format("{:.3f}", value.get<double>());
  return plain_text(value.is_string() ? value.get<std::string>() : dump(value));
}

std::string answer_text(const std::string& route, const Json& answer) {
  static const std::map<std::string, TextRow> kColumns{
      {"players", {"id", "name", "role", "car", "address", "rtt_ms", "loss", "key"}},
      {"bans", {"target", "name", "expires", "reason"}},
      {"records", {"level", "car", "seconds", "name", "at"}},
      {"results", {"at", "level", "mode", "seconds", "standings"}},
  };
  if (answer.contains("message")) return field_text("message", answer["message"]) + "\n";

  std::vector<TextRow> rows;
  if (const auto columns = kColumns.find(route); columns != kColumns.end()) {
    if (answer.at(route).empty()) return fmt::format("no {}\n", route);
    std::ranges::replace(rows.emplace_back(columns->second), "standings", "winner");
    for (const Json& item : answer.at(route)) {
      TextRow& row = rows.emplace_back();
      for (const std::string& name : columns->second) {
        const bool no_link = !item.value("connected", true) && (name == "rtt_ms" || name == "loss");
        row.push_back(no_link ? "dropped" : field_text(name, item.at(name)));
      }
    }
  } else {
    for (const auto& [name, value] : answer.items())
      rows.push_back({name, field_text(name, value)});
  }
  return rows.empty() ? "" : aligned(rows);
}

http::HttpRequest request_for(const transport::HostPort& server, const std::string& token,
                              const ApiCall& call) {
  const std::string origin = "http://" + server.text();
  if (call.route == "health") return {"GET", origin + "/healthz"};
  http::HttpRequest request{
      "GET", origin + "/api/" + call.route, {{"Authorization", "Bearer " + token}}};
  std::map<std::string, std::string> given = call.arguments;
  std::erase_if(given, [](const auto& argument) { return argument.second.empty(); });

  const auto route = std::ranges::find(api_routes(), call.route, &ApiRoute::name);
  if (route != api_routes().end() && route->method == "POST") {
    request.method = "POST";
    request.headers["Content-Type"] = "application/json";
    request.body = dump(given);
    return request;
  }
  char separator = '?';
  for (const auto& [name, value] : given) {
    request.target += std::exchange(separator, '&') + name + "=" + http::url_encoded(value);
  }
  return request;
}

}  // namespace

std::string call_api(const transport::HostPort& server, const std::string& token,
                     const ApiCall& call) {
  const bool health = call.route == "health",
             loads = call.route == "level" || call.route == "reload";
  const std::chrono::seconds limit = health ? kHealthLimit : loads ? kLevelLoadLimit : kCallLimit;
  const http::HttpRequest request = request_for(server, token, call);
  const http::Fetched fetched = http::fetch(request, {.time_limit = limit});
  const http::HttpResponse& response = fetched.response;
  const auto failure = [&](std::string_view cause) {
    return std::runtime_error(fmt::format("{}: {}", server.text(), cause));
  };
  if (fetched.timed_out) {
    throw failure(fmt::format("no answer in {} s; the server may be frozen{}", limit.count(),
                              request.method == "POST" ? ", and may yet carry the order out" : ""));
  }
  if (response.status == 0) throw failure("no admin port answers there; is the server running?");
  if (health && response.body == kHealthyText) return call.json ? "{\"healthy\":true}\n" : "ok\n";
  if (health && response.body == kStuckText) throw failure("the tick is stuck");
  if (response.status == 401) {
    throw failure(call.route == "reload"
                      ? "the token is wrong; if you have just changed it, give the old one"
                      : "the token is wrong; is --data that server's folder?");
  }

  const Json answer = Json::parse(response.body, nullptr, false);
  if (health || !answer.is_object()) throw failure("the answer is not a Pileup server's");
  if (response.status == 200)
    return call.json ? dump(answer) + "\n" : answer_text(call.route, answer);
  const std::string cause = plain_text(answer.value("error", "refused"));
  if (response.status == 400) throw InputError(cause);
  throw failure(cause);
}

}  // namespace pileup::admin
