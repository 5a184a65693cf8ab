#pragma once

#include <string_view>

#include "pileup/sdk/scene.h"

namespace pileup::viewer::ui {

/// The standings, and a further page for each of the mode's tables.
class ScoreboardPanel {
 public:
  /// It opens while `asked`, in the results, and for a table that the mode puts up. `step` turns
  /// that many pages; until the player does, the results turn them by themselves.
  void update(const Scene& scene, bool asked, int step, float seconds);
  bool open() const { return open_; }
  /// 0 is the standings, and the scene's tables follow.
  std::size_t page() const { return page_; }

  /// `turn_key` names the control that turns a page. `beside_choice` leaves room on the right.
  void draw(const Scene& scene, PlayerId player, std::string_view turn_key,
            bool beside_choice) const;

 private:
  bool open_ = false, turned_ = false;
  std::size_t page_ = 0;
  float page_s_ = 0;
};

}  // namespace pileup::viewer::ui
