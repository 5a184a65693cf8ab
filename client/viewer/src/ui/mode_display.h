// What a mode puts on the screen: teams, markers' labels, and a choice.
#pragma once

#include "draw/camera_view.h"
#include "input/devices.h"
#include "pileup/sdk/scene.h"
#include "ui/theme.h"

namespace pileup::viewer::ui {

/// Its name and score, on its colour.
void draw_team(ImVec2 at, ImVec2 size, const Team& team);
/// The leading teams and `player`'s, in a row at the top. Returns the height that it took.
float draw_team_scores(const Scene& scene, PlayerId player, float top);

/// Labels show through walls, with their distance from `subject`, or else from the camera.
void draw_marker_labels(const Scene& scene, const CameraView& view, CarId subject);

/// A question that is answered without letting go of the wheel: by a digit, or with a gamepad.
class ChoicePanel {
 public:
  /// The index of the option that was taken in this frame, if any.
  std::optional<std::size_t> take_input(const Choice& choice, const Devices& devices);
  void draw(const Choice& choice, const Bindings& bindings, bool on_pad) const;

 private:
  std::uint32_t id_ = 0;
  std::size_t highlighted_ = 0;
};

}  // namespace pileup::viewer::ui
