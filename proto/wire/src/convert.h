// Between plain structs and the protocol buffers that levels and sessions share. What is read is
// checked for its shape; ranges are left to validate().
#pragma once

#include <initializer_list>
#include <span>
#include <string>

#include "level.pb.h"
#include "pileup/physics/level.h"

namespace pileup::wire::convert {

using Floats = google::protobuf::RepeatedField<float>;
using Doubles = google::protobuf::RepeatedField<double>;

[[noreturn]] void refuse(std::string_view what, std::string_view fault);

/// `text`, if it is plain and short enough.
const std::string& text(const std::string& text, std::size_t max_bytes, std::string_view what);

void put(std::initializer_list<float> values, Floats* to);
void put(Vec3 vector, Floats* to);
void put(Position position, Doubles* to);
void put(const Pose& pose, pb::Pose* to);
void put(const CarSpec& spec, pb::CarSpec* to);
void put(const LevelProp& prop, pb::Prop* to);
void put(const JointDef& joint, pb::Joint* to);
std::uint32_t colour_code(Colour colour);

/// Exactly `count` finite numbers.
std::span<const float> numbers(const Floats& from, int count);
Vec3 vector(const Floats& from);
Position position(const Doubles& from);
Pose get(const pb::Pose& from);
CarSpec get(const pb::CarSpec& from);
LevelProp get(const pb::Prop& from);
JointDef get(const pb::Joint& from);
CarPart car_part(std::uint32_t number);
Finish finish(std::uint32_t number);
Colour colour(std::uint32_t code);

}  // namespace pileup::wire::convert
