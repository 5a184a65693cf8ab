#pragma once

#include <deque>
#include <optional>
#include <string>

#include "pileup/sdk/scene.h"

union SDL_Event;

namespace pileup::viewer::ui {

/// The recent lines, and the one being typed. It reads events itself, so that no letter is lost
/// however slowly frames come.
class ChatBox {
 public:
  void add(ChatLine line);
  /// Call on the key press that opens it. The letter of that key is not typed.
  void open();
  bool typing() const { return typing_; }
  /// Returns the line when Enter sends it.
  std::optional<std::string> handle(const SDL_Event& event);
  void draw(const Scene& scene, float seconds, bool beside_scoreboard);

 private:
  struct Shown {
    ChatLine line;
    float age = 0;
  };
  void type(std::string_view text);

  std::deque<Shown> lines_;  ///< Newest first.
  std::string draft_;
  bool typing_ = false, key_pressed_ = false;
};

}  // namespace pileup::viewer::ui
