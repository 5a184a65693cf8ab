// The files of server/game/lua, as the build puts them into the program.
#pragma once

#include <span>
#include <string_view>

#include "pileup/game/mode.h"

namespace pileup::game {

std::string_view lua_prelude();
std::span<const Script> built_in_scripts();

}  // namespace pileup::game
