// What the messages of both directions share.
#pragma once

#include <algorithm>

#include "convert.h"
#include "pileup/wire/messages.h"
#include "session.pb.h"

namespace pileup::wire::convert {

inline void parse(std::string_view bytes, std::size_t max_bytes,
                  google::protobuf::MessageLite& to) {
  if (bytes.size() > max_bytes) refuse("a message", "is too long");
  if (!to.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    refuse("a message", "is malformed");
  }
}

/// `bytes`, if they are few enough.
inline const std::string& blob(const std::string& bytes, std::size_t most, std::string_view what) {
  if (bytes.size() > most) refuse(what, "is too long");
  return bytes;
}

template <class Value>
Value valid(Value value) {
  validate(value);
  return value;
}

inline LevelHash hash(const std::string& bytes) {
  LevelHash hash{};
  if (bytes.size() != hash.size()) refuse("a level's hash", "has the wrong length");
  std::copy(bytes.begin(), bytes.end(), hash.begin());
  return hash;
}

inline void put(const GameMessage& message, pb::GameMessage* to) {
  to->set_name(message.name);
  to->set_data(message.data);
}

inline GameMessage get(const pb::GameMessage& from) {
  return {text(from.name(), kMaxLabelBytes, "a game message's name"),
          blob(from.data(), kMaxGameMessageBytes, "a game message")};
}

}  // namespace pileup::wire::convert
