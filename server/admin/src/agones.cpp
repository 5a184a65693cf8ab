#include "pileup/admin/agones.h"

#include <set>
#include <utility>

#include "json.h"
#include "pileup/base/log.h"
#include "pileup/http/client.h"

namespace pileup::admin {
namespace {

constexpr std::chrono::seconds kHealthInterval{1};
constexpr std::chrono::seconds kSidecarLimit{1};
/// The Counter `arriving` limits the allocations in this time, in which a player should have
/// joined.
constexpr std::chrono::seconds kArrivalWindow{10};
constexpr std::size_t kMaxLabelBytes = 63;

bool is_ascii_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

struct Agones::Sidecar {
  explicit Sidecar(std::uint16_t port) : origin(fmt::format("http://127.0.0.1:{}", port)) {}

  /// The answer's body if the sidecar accepted. A lasting failure is logged once.
  std::optional<std::string> call(const char* method, const std::string& path,
                                  const std::string& body = "{}") {
    const http::HttpResponse response =
        http::fetch({method, origin + path, {{"Content-Type", "application/json"}}, body},
                    {.time_limit = kSidecarLimit})
            .response;
    const bool answered = response.status != 0;
    if (std::exchange(answering, answered) != answered) {
      log::info("Agones: the sidecar {}", answered ? "answers" : "does not answer; still trying");
    }
    if (response.status == 200) {
      refused.erase(path);
      return response.body;
    }
    if (answered && refused.insert(path).second) {
      log::warn("Agones: {} was refused with {}: {:.200}", path, response.status, response.body);
    }
    return std::nullopt;
  }

  std::string origin;
  std::optional<bool> answering;
  std::set<std::string> refused;
};

std::string label_value(std::string_view text) {
  std::string value;
  for (const char c : text) {
    if (value.size() == kMaxLabelBytes) break;
    if (is_ascii_alphanumeric(c)) {
      value += c;
    } else if (!value.empty() && is_ascii_alphanumeric(value.back())) {
      value += c == '.' || c == '_' ? c : '-';
    }
  }
  if (!value.empty() && !is_ascii_alphanumeric(value.back())) value.pop_back();
  return value;
}

Agones::Agones(const AgonesOptions& options)
    : options_(options), sidecar_(std::make_unique<Sidecar>(options.port)) {}

Agones::~Agones() = default;

bool Agones::send_if_changed(const char* method, const std::string& path,
                             const std::string& subject, const std::string& body) {
  std::string& last = sent_[path + subject];
  if (last != body && sidecar_->call(method, path, body)) last = body;
  return sidecar_->answering.value_or(false);
}

void Agones::describe(const AgonesReport& report) {
  // The sidecar refuses a count above the capacity, as after the limit was lowered.
  const Json counter{{"count", std::to_string(report.players)},
                     {"capacity", std::to_string(std::max(report.capacity, report.players))}};
  if (!send_if_changed("PATCH", "/v1beta1/counters/players", "", dump(counter))) return;
  for (const auto& [key, text] : report.labels) {
    const Json label{{"key", key}, {"value", label_value(text)}};
    if (!send_if_changed("PUT", "/metadata/label", key, dump(label))) return;
  }
  for (const auto& [key, text] : report.annotations) {
    const Json annotation{{"key", key}, {"value", text}};
    if (!send_if_changed("PUT", "/metadata/annotation", key, dump(annotation))) return;
  }
}

void Agones::read_game_server(TimePoint now) {
  const Json game_server =
      Json::parse(sidecar_->call("GET", "/gameserver", "").value_or(""), nullptr, false);
  const auto field = [&](const char* path) {
    const Json::json_pointer pointer(path);
    return game_server.contains(pointer) ? game_server[pointer] : Json();
  };
  // A matchmaker may have allocated this server for players who never come.
  if (field("/status/state") == "Allocated") ready_ = allocated_ = true;

  const Json arriving = field("/status/counters/arriving/count");
  const bool expected = std::exchange(expects_players_, arriving.is_string() && arriving != "0");
  if (!expected) next_window_ = now + kArrivalWindow;
  if (expects_players_ && now >= next_window_ &&
      sidecar_->call("PATCH", "/v1beta1/counters/arriving", R"({"count":"0"})")) {
    next_window_ = now + kArrivalWindow;
  }
}

bool Agones::update(const AgonesReport& report, TimePoint now) {
  if (now >= next_health_) {
    next_health_ = now + kHealthInterval;
    if (report.healthy) sidecar_->call("POST", "/health");
    read_game_server(now);
  }
  if (sidecar_->answering.value_or(false)) {
    describe(report);  // First, so that an allocation can select by it.
    if (!ready_ && report.healthy) ready_ = sidecar_->call("POST", "/ready").has_value();
    if (ready_ && !allocated_ && report.ever_joined) {
      allocated_ = sidecar_->call("POST", "/allocate").has_value();
    }
  }

  if (!allocated_ || report.players > 0 || expects_players_) {
    empty_since_.reset();
    return true;
  }
  if (!empty_since_) empty_since_ = now;
  return options_.empty_limit.count() == 0 || now - *empty_since_ < options_.empty_limit;
}

void Agones::shut_down() { sidecar_->call("POST", "/shutdown"); }

}  // namespace pileup::admin
