#pragma once

#include <emscripten/val.h>

namespace pileup {

/// What page/main.js offers to the client.
inline emscripten::val page() { return emscripten::val::module_property("page"); }

}  // namespace pileup
