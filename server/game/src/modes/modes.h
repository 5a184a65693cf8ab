#pragma once

#include <string>

#include "round/session.h"

namespace pileup::game {

std::unique_ptr<Mode> make_sandbox(Session& session);
/// Needs a course.
std::unique_ptr<Mode> make_race(Session& session);
std::unique_ptr<Mode> make_derby(Session& session);

/// As "1:23.456".
std::string lap_time_text(double seconds);

}  // namespace pileup::game
