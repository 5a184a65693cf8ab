#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace pileup::admin {

struct AgonesOptions {
  std::uint16_t port = 9358;  ///< Of the sidecar's REST interface, on loopback.
  /// How long a server that was allocated may stand empty. Zero is for ever.
  std::chrono::seconds empty_limit{120};
};

struct AgonesReport {
  bool healthy = true;
  bool ever_joined = false;  ///< Even if that player left between two reports.
  std::uint32_t players = 0;
  std::uint32_t capacity = 0;
  std::map<std::string, std::string> labels;       ///< Any text; see label_value().
  std::map<std::string, std::string> annotations;  ///< Sent as they are.
};

/// `text` as Kubernetes allows it in a label.
std::string label_value(std::string_view text);

/// Keeps an Agones sidecar told of this server. Whatever the sidecar has not accepted is sent again
/// with the next update, so it may start late or go away for a time.
class Agones {
 public:
  using TimePoint = std::chrono::steady_clock::time_point;

  explicit Agones(const AgonesOptions& options);
  ~Agones();

  /// Call a few times a second, and never from the tick. False once the server has stood empty
  /// for its limit and should stop.
  bool update(const AgonesReport& report, TimePoint now);
  /// Tells Agones that this server is going.
  void shut_down();

 private:
  struct Sidecar;
  bool send_if_changed(const char* method, const std::string& path, const std::string& subject,
                       const std::string& body);
  void describe(const AgonesReport& report);
  void read_game_server(TimePoint now);

  AgonesOptions options_;
  std::unique_ptr<Sidecar> sidecar_;
  std::map<std::string, std::string> sent_;
  bool ready_ = false;
  bool allocated_ = false;
  bool expects_players_ = false;
  TimePoint next_health_{};
  TimePoint next_window_{};
  std::optional<TimePoint> empty_since_;
};

}  // namespace pileup::admin
