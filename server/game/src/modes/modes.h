#pragma once

#include <memory>

#include "round/live_match.h"

namespace pileup::game {

std::unique_ptr<Mode> make_sandbox(LiveMatch& match);
/// Needs a course.
std::unique_ptr<Mode> make_race(LiveMatch& match);
std::unique_ptr<Mode> make_derby(LiveMatch& match);

}  // namespace pileup::game
