#include "pileup/admin/agones.h"

#include <httplib.h>

#include "json.h"
#include "pileup/base/log.h"

namespace pileup::admin {
namespace {

constexpr std::chrono::seconds kHealthInterval{1};
constexpr std::size_t kMaxLabelBytes = 63;

bool is_ascii_alphanumeric(char c) {
  return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

}  // namespace

struct Agones::Sidecar {
  explicit Sidecar(std::uint16_t port) : client("127.0.0.1", port) {
    client.set_connection_timeout(0, 500'000);
    client.set_read_timeout(1);
    client.set_write_timeout(1);
  }

  /// The answer's body if the sidecar accepted. A lasting failure is logged once.
  std::optional<std::string> call(const char* method, const std::string& path,
                                  const std::string& body = "{}") {
    httplib::Request request;
    request.method = method;
    request.path = path;
    request.body = body;
    request.set_header("Content-Type", "application/json");
    const httplib::Result result = client.send(request);
    if (answering != static_cast<bool>(result)) {
      answering = static_cast<bool>(result);
      log::info("Agones: the sidecar {}", result ? "answers" : "does not answer; still trying");
    }
    if (!result) return std::nullopt;
    if (result->status == 200) {
      refused.erase(path);
      return result->body;
    }
    if (refused.insert(path).second) {
      log::warn("Agones: {} was refused with {}: {:.200}", path, result->status, result->body);
    }
    return std::nullopt;
  }

  bool says_allocated() {
    const Json game_server =
        Json::parse(call("GET", "/gameserver", "").value_or(""), nullptr, false);
    const Json::json_pointer state("/status/state");
    return game_server.contains(state) && game_server[state] == "Allocated";
  }

  httplib::Client client;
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

bool Agones::update(const AgonesReport& report, TimePoint now) {
  if (now >= next_health_) {
    next_health_ = now + kHealthInterval;
    if (report.healthy) sidecar_->call("POST", "/health");
    // A matchmaker may have allocated this server for players who never come.
    if (!allocated_ && sidecar_->says_allocated()) ready_ = allocated_ = true;
  }
  if (sidecar_->answering.value_or(false)) {
    describe(report);  // First, so that an allocation can select by it.
    if (!ready_ && report.healthy) ready_ = sidecar_->call("POST", "/ready").has_value();
    if (ready_ && !allocated_ && report.ever_joined) {
      allocated_ = sidecar_->call("POST", "/allocate").has_value();
    }
  }

  if (!allocated_ || report.players > 0) {
    empty_since_.reset();
    return true;
  }
  if (!empty_since_) empty_since_ = now;
  return options_.empty_limit.count() == 0 || now - *empty_since_ < options_.empty_limit;
}

void Agones::shut_down() { sidecar_->call("POST", "/shutdown"); }

}  // namespace pileup::admin
