#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>

#include "pileup/wire/messages.h"
#include "server_connection.h"

namespace pileup::sdk {

/// Requests of which only the latest matters. A camera or a slider may make one every frame, which
/// the server would take for a flood, so they go out only a few times a second.
class PendingRequests {
 public:
  wire::Choose& choice() { return choice_ ? *choice_ : choice_.emplace(); }
  void focus(const wire::Focus& focus) {
    focus_ = focus;
    if (std::exchange(new_world_, false)) sent_focus_ = {};
  }
  /// For a player with a car, a focus counts only in the round that it was sent in.
  void start_world() { new_world_ = true; }
  void tune(const CarSpec& spec) { tunings_[spec.name] = spec; }
  /// A new connection knows nothing of the focus.
  void restart() { sent_focus_ = {}; }

  void send(ServerConnection& connection, double now);

 private:
  double next_send_ = 0;
  bool new_world_ = false;
  std::optional<wire::Choose> choice_;
  wire::Focus focus_, sent_focus_;
  std::map<std::string, CarSpec> tunings_;
};

}  // namespace pileup::sdk
