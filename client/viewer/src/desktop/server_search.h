#pragma once

#include <future>
#include <string>
#include <vector>

#include "pileup/sdk/finder.h"

namespace pileup::viewer {

/// Keeps the start menu's servers fresh, by asking those that are known, those on a server list
/// and the local network.
class ServerSearch {
 public:
  ServerSearch(std::vector<std::string> known, bool search_lan)
      : addresses_(std::move(known)), search_lan_(search_lan) {}

  /// Fetches the list in the background, and then asks its servers too.
  void add_list(const std::string& url);
  /// Why the last list could not be had, if so.
  const std::string& list_problem() const { return list_problem_; }

  /// `seconds` is the time since the last call.
  const std::vector<FoundServer>& update(float seconds);

 private:
  void take_list();

  ServerFinder finder_;
  std::vector<std::string> addresses_;
  bool search_lan_;
  float until_asking_s_ = 0;
  std::future<std::vector<std::string>> list_;
  std::string list_problem_;
};

}  // namespace pileup::viewer
