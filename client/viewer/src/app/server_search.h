#pragma once

#include <string>
#include <vector>

#include "pileup/sdk/finder.h"

namespace pileup::viewer {

/// Keeps the connect screen's list fresh, by asking the recent servers and the local network.
class ServerSearch {
 public:
  ServerSearch(std::vector<std::string> recent, bool search_lan)
      : recent_(std::move(recent)), search_lan_(search_lan) {}

  /// `seconds` is the time since the last call.
  const std::vector<FoundServer>& update(float seconds);

 private:
  ServerFinder finder_;
  std::vector<std::string> recent_;
  bool search_lan_;
  float until_asking_s_ = 0;
};

}  // namespace pileup::viewer
