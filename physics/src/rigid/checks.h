// Each throws an InputError whose message starts with `key` and a colon.
#pragma once

#include <string_view>

#include "pileup/physics/prop.h"

namespace pileup::rigid {

[[noreturn]] void refuse(std::string_view key, std::string_view why);
void check_range(std::string_view key, float value, float low, float high);
void check_length(std::string_view key, Vec3 value, float most);
void check_position(std::string_view key, Position position);
void check_pose(const Pose& pose);
void check_state(const PropState& state);
void check_motion(Motion motion);
void check_shape(const Shape& shape);

}  // namespace pileup::rigid
