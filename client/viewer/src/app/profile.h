#pragma once

#include <filesystem>
#include <string>

#include "app/options.h"
#include "app/settings.h"

namespace pileup::viewer {

/// The settings in effect: the saved ones, under what the command line sets.
class Profile {
 public:
  /// A file that cannot be read gives the defaults and a problem(), and is never written over.
  explicit Profile(const ViewerOptions& options);

  ViewerSettings& settings() { return settings_; }
  const std::string& problem() const { return problem_; }
  /// Writes what the player has changed, if anything. A failure is logged.
  void save();

 private:
  std::filesystem::path file_;  ///< Empty if nothing is to be kept.
  ViewerSettings saved_, at_start_, settings_;
  std::string problem_;
};

}  // namespace pileup::viewer
