// What the targets share.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/fuzz/targets.h"
#include "pileup/physics/level.h"

namespace pileup::fuzz {

using Seeds = std::vector<std::string>;

std::vector<Target> transport_targets();
std::vector<Target> web_targets();
std::vector<Target> session_targets();
std::vector<Target> level_targets();
std::vector<Target> replay_targets();
std::vector<Target> c_targets();
std::vector<Target> script_targets();

/// An input that stands for several messages is a row of steps: an action, a 2-byte size, and data.
struct Step {
  std::uint8_t action = 0;
  std::string_view data;
};
/// Any bytes will do. Gives at most 128.
std::vector<Step> steps_of(std::string_view input);
std::string step(int action, std::string_view data = {});

/// Throws std::logic_error unless it holds.
void require(bool holds, const char* promise);

/// A small level that has one of most things.
std::string_view sample_level_file();
const std::shared_ptr<const Level>& sample_level();

}  // namespace pileup::fuzz
