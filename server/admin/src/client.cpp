#include "pileup/admin/client.h"

#include <fmt/core.h>
#include <httplib.h>

#include "api.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::admin {
namespace {

constexpr int kLevelLoadLimitS = 300;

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
      for (const std::string& name : columns->second)
        row.push_back(field_text(name, item.at(name)));
    }
  } else {
    for (const auto& [name, value] : answer.items())
      rows.push_back({name, field_text(name, value)});
  }
  return rows.empty() ? "" : aligned(rows);
}

httplib::Result send_request(httplib::Client& client, const ApiCall& call) {
  if (call.route == "health") return client.Get("/healthz");
  httplib::Params given;
  for (const auto& [name, value] : call.arguments) {
    if (!value.empty()) given.emplace(name, value);
  }
  const auto route = std::ranges::find(api_routes(), call.route, &ApiRoute::name);
  const std::string path = "/api/" + call.route;
  if (route == api_routes().end() || route->method == "GET") {
    return client.Get(path, given, httplib::Headers());
  }
  return client.Post(path, dump(given), "application/json");
}

}  // namespace

std::string call_api(const transport::HostPort& server, const std::string& token,
                     const ApiCall& call) {
  httplib::Client client(server.host, server.port);
  client.set_connection_timeout(3);
  client.set_read_timeout(call.route == "level" ? kLevelLoadLimitS : 30);
  if (!token.empty()) client.set_bearer_token_auth(token);

  const httplib::Result result = send_request(client, call);
  const auto failure = [&](std::string_view cause) {
    return std::runtime_error(fmt::format("{}: {}", server.text(), cause));
  };
  if (!result) throw failure("no admin port answers there; is the server running?");
  if (call.route == "health") {
    if (result->status != 200) throw failure("the tick is stuck");
    return call.json ? "{\"healthy\":true}\n" : "ok\n";
  }
  if (result->status == 401) throw failure("the token is wrong; is --data that server's folder?");

  const Json answer = Json::parse(result->body, nullptr, false);
  if (!answer.is_object()) throw failure("the answer is not a Pileup server's");
  if (result->status == 200)
    return call.json ? dump(answer) + "\n" : answer_text(call.route, answer);
  const std::string cause = plain_text(answer.value("error", "refused"));
  if (result->status == 400) throw InputError(cause);
  throw failure(cause);
}

}  // namespace pileup::admin
