// Each message has one write() and one read(), side by side in messages/. This file does not
// compile while an alternative of ClientMessage or ServerEvent lacks either.
#include "messages/client_messages.h"
#include "messages/match_events.h"
#include "messages/mode_events.h"
#include "messages/session_events.h"
#include "messages/world_events.h"

namespace pileup::wire {
namespace {

void parse_message(std::string_view bytes, std::size_t most, google::protobuf::MessageLite& to) {
  if (bytes.size() > most) convert::refuse("a message", "is too long");
  if (!to.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    convert::refuse("a message", "is malformed");
  }
}

/// A `oneof` numbers its members from 1, with no gaps. Empty for one of a later version.
template <class Variant, int kNumber = 1>
std::optional<Variant> read_oneof(const auto& from) {
  if constexpr (kNumber <= std::variant_size_v<Variant>) {
    if (from.content_case() != kNumber) return read_oneof<Variant, kNumber + 1>(from);
    return messages::read(messages::OneofCase<kNumber>{}, from);
  }
  return std::nullopt;
}

}  // namespace

std::string encode(const ClientMessage& message) {
  pb::ClientMessage to;
  std::visit([&](const auto& content) { messages::write(content, to); }, message);
  return to.SerializeAsString();
}

ClientMessage decode_client_message(std::string_view bytes) {
  pb::ClientMessage from;
  parse_message(bytes, kMaxClientMessageBytes, from);
  return read_oneof<ClientMessage>(from).value_or(ClientMessage{});
}

void append(const ServerEvent& event, std::string& message) {
  // The arena's first block is on the stack, so that the tick allocates nothing for most events.
  alignas(8) std::array<char, 2048> block;
  google::protobuf::Arena arena(block.data(), block.size());
  auto* to = google::protobuf::Arena::CreateMessage<pb::ServerMessage>(&arena);
  std::visit([&](const auto& content) { messages::write(content, *to->add_events()); }, event);
  to->AppendToString(&message);
}

std::vector<ServerEvent> decode_server_message(std::string_view bytes) {
  // Most messages fit, and then parsing allocates nothing.
  alignas(8) std::array<char, 16 << 10> room;
  google::protobuf::Arena arena(room.data(), room.size());
  auto& message = *google::protobuf::Arena::CreateMessage<pb::ServerMessage>(&arena);
  parse_message(bytes, kMaxServerMessageBytes, message);
  if (static_cast<std::size_t>(message.events_size()) > kMaxEventsPerMessage) {
    convert::refuse("a message", "has too many events");
  }
  std::vector<ServerEvent> events;
  events.reserve(static_cast<std::size_t>(message.events_size()));
  for (const pb::ServerEvent& from : message.events()) {
    if (auto event = read_oneof<ServerEvent>(from)) events.push_back(std::move(*event));
  }
  return events;
}

}  // namespace pileup::wire
