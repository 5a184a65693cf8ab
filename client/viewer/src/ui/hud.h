// What is drawn over the world while playing or watching.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "draw/camera_view.h"
#include "input/bindings.h"
#include "pileup/sdk/replay_player.h"
#include "pileup/sdk/scene.h"
#include "pileup/sdk/stats.h"

namespace pileup::viewer::ui {

/// `speed` is in m/s, and `damage` from 0 to 1.
void draw_dial(float speed, float damage, bool miles);
/// Position, lap and times, or score: whichever the round has.
void draw_standing(const Scene& scene, PlayerId player, std::optional<double> split);
/// The countdown, the time left, the teams' scores, and the game's own texts.
void draw_announcements(const Scene& scene, PlayerId player);
void draw_name_tags(const Scene& scene, const CameraView& view, CarId subject);
/// In place of the mouse pointer.
void draw_crosshair(ScreenPoint point);
/// One line near the bottom; `row` 0 is the lowest.
void draw_caption(std::string_view text, int row);
void draw_key_guide(const Bindings& bindings, std::span<const Action> actions, bool on_pad);

/// Shows how far the replay has played, and lets the mouse pause it, seek and set its speed.
/// Returns whether it was moved to another time.
bool replay_bar(ReplayPlayer& replay);

void draw_net_graph(const NetStats& stats, std::span<const NetSample> history, float fps);

}  // namespace pileup::viewer::ui
