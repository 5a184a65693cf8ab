// How the display puts things. Needs no ImGui.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "pileup/sdk/scene.h"

namespace pileup::viewer::ui {

/// Such as "1:07.250", or a dash for no time.
std::string lap_time_text(double seconds);
/// Such as "1:07".
std::string clock_text(double seconds);
/// Such as "1st" or "12th".
std::string ordinal(std::uint32_t place);
/// Such as "1200 kg, 150 kW, all-wheel drive".
std::string spec_summary(const CarSpec& spec);

/// Whether standings show laps and times, and not scores. `scene` has a level.
bool counts_laps(const Scene& scene);
/// Whether it matters who is still running.
bool counts_wrecks(const Scene& scene);
/// Seconds until the round's phase ends; negative if no end is set.
double phase_time_left(const Scene& scene);

/// The round's title, and the time left. A race's limit is left out until it is near or someone has
/// finished.
std::string round_caption(const Scene& scene);
/// Also of one who has left.
std::string_view driver_name(const Scene& scene, const Standing& row);

/// At most `count` rows: the leaders, and `player`'s in place of the last if it is not among them.
std::vector<const Standing*> scoreboard_rows(const Scene& scene, PlayerId player,
                                             std::size_t count);

/// The same for teams, but by rising id, so that none changes its place on the screen.
std::vector<const Team*> team_rows(const Scene& scene, TeamId own, std::size_t count);
/// Such as "Ann wins", "Red wins" or "A draw"; empty if nobody took part.
std::string result_title(const Scene& scene);

}  // namespace pileup::viewer::ui
