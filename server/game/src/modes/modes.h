#pragma once

#include <memory>

#include "round/session.h"

namespace pileup::game {

std::unique_ptr<Mode> make_sandbox(Session& session);
/// Needs a course.
std::unique_ptr<Mode> make_race(Session& session);
std::unique_ptr<Mode> make_derby(Session& session);

}  // namespace pileup::game
