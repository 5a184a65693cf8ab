#include "enet_filter.h"

#include <enet/enet.h>

#include <cstring>

namespace pileup::transport {
namespace {

constexpr std::size_t kEnetFragmentBytes =
    kEnetMtu - sizeof(ENetProtocolHeader) - sizeof(ENetProtocolSendFragment);

enum class FilterAction : std::uint8_t { kKeep, kSkip, kBroken };

int enet_command_type(const ENetProtocol& command) {
  return command.header.command & ENET_PROTOCOL_COMMAND_MASK;
}

std::size_t enet_data_size(const ENetProtocol& command) {
  switch (enet_command_type(command)) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE: return ntohs(command.sendReliable.dataLength);

    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT: return ntohs(command.sendFragment.dataLength);
    default: return 0;
  }
}

/// Fragments that overlap would leave gaps of old heap memory in the message.
bool tiles_its_message(const ENetProtocolSendFragment& fragment) {
  const std::size_t total = ntohl(fragment.totalLength);
  const std::size_t offset = ntohl(fragment.fragmentOffset);
  return offset < total && offset == ntohl(fragment.fragmentNumber) * kEnetFragmentBytes &&
         ntohl(fragment.fragmentCount) == (total + kEnetFragmentBytes - 1) / kEnetFragmentBytes &&
         ntohs(fragment.dataLength) == std::min(kEnetFragmentBytes, total - offset);
}

template <class Connect>
void override_link_limits(Connect& terms) {
  terms.mtu = htonl(kEnetMtu);
  terms.incomingBandwidth = terms.outgoingBandwidth = 0;
}

FilterAction filter_command(ENetProtocol& command, const EnetRules& rules,
                            const EnetPeerView& view) {
  const auto message = [&](std::size_t size, std::uint16_t sequence) {
    if (size > rules.max_message_bytes || command.header.channelID != 0)
      return FilterAction::kBroken;
    const auto ahead = static_cast<std::int16_t>(sequence - view.last_delivered);
    return ahead > rules.max_ahead ? FilterAction::kSkip : FilterAction::kKeep;
  };
  switch (enet_command_type(command)) {
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_PING: return FilterAction::kKeep;
    case ENET_PROTOCOL_COMMAND_CONNECT:
      override_link_limits(command.connect);
      return view.may_connect ? FilterAction::kKeep : FilterAction::kSkip;
    case ENET_PROTOCOL_COMMAND_VERIFY_CONNECT:
      override_link_limits(command.verifyConnect);
      return rules.role == PeerRole::kClient ? FilterAction::kKeep : FilterAction::kBroken;
    case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
      command.bandwidthLimit.incomingBandwidth = command.bandwidthLimit.outgoingBandwidth = 0;
      return FilterAction::kKeep;
    case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
      command.throttleConfigure.packetThrottleDeceleration = 0;
      return FilterAction::kKeep;

    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
      return message(enet_data_size(command), ntohs(command.header.reliableSequenceNumber));
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
      if (!tiles_its_message(command.sendFragment)) return FilterAction::kBroken;
      return message(ntohl(command.sendFragment.totalLength),
                     ntohs(command.sendFragment.startSequenceNumber));
    default: return FilterAction::kBroken;
  }
}

}  // namespace

EnetFiltered filter_enet(Bytes datagram, const EnetRules& rules, const EnetPeerView& view,
                         std::span<std::uint8_t> out) {
  constexpr EnetFiltered kBroken{.broke_rules = true};
  ByteReader reader(datagram);
  const std::uint32_t header = reader.number(2);
  if ((header & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) != 0) reader.bytes(2);
  if (!reader.ok() || (header & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED) != 0) return kBroken;
  const std::uint32_t peer_id = header & ENET_PROTOCOL_MAXIMUM_PEER_ID;
  const bool opens = peer_id == ENET_PROTOCOL_MAXIMUM_PEER_ID;
  if (!opens && peer_id != view.peer_id) return {};

  ByteWriter writer(out);
  writer.bytes(datagram.first(datagram.size() - reader.rest().size()));
  const std::size_t header_size = writer.size();
  for (int count = 1; !reader.rest().empty(); ++count) {
    const std::uint8_t type = reader.rest()[0] & ENET_PROTOCOL_COMMAND_MASK;
    if (count > ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS || type == ENET_PROTOCOL_COMMAND_NONE ||
        type >= ENET_PROTOCOL_COMMAND_COUNT)
      return kBroken;
    const Bytes fields = reader.bytes(enet_protocol_command_size(type));
    if (!reader.ok()) return kBroken;
    ENetProtocol command{};
    std::memcpy(&command, fields.data(), fields.size());
    const Bytes data = reader.bytes(enet_data_size(command));
    const FilterAction action = filter_command(command, rules, view);
    if (!reader.ok() || action == FilterAction::kBroken) return kBroken;
    if (action == FilterAction::kSkip || opens != (type == ENET_PROTOCOL_COMMAND_CONNECT)) continue;
    writer.bytes({reinterpret_cast<const std::uint8_t*>(&command), fields.size()}).bytes(data);
    if (opens) return {.connects = true, .size = writer.size()};
  }
  return {.size = writer.size() > header_size ? writer.size() : 0};
}

}  // namespace pileup::transport
