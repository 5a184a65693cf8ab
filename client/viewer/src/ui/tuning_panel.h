#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "pileup/sdk/client.h"

namespace pileup::viewer::ui {

/// Sliders for a spec. An admin's changes go to the server as they are made.
class TuningPanel {
 public:
  /// `current` is the spec as the server has it. Saves into `folder`.
  void draw(const CarSpec& current, Client& client, const std::filesystem::path& folder,
            float seconds);

 private:
  void save(const std::filesystem::path& folder);

  std::optional<CarSpec> draft_;
  bool unsent_ = false;
  float since_sent_s_ = 0;
  std::string note_;
};

}  // namespace pileup::viewer::ui
