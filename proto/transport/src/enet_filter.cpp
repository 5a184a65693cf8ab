#include "enet_filter.h"

#include <enet/enet.h>

#include <cstring>

namespace pileup::transport {
namespace {

constexpr std::size_t kEnetFragmentBytes =
    kEnetMtu - sizeof(ENetProtocolHeader) - sizeof(ENetProtocolSendFragment);

enum class Ruling : std::uint8_t { kKeep, kSkip, kBroken };

int enet_kind(const ENetProtocol& command) {
  return command.header.command & ENET_PROTOCOL_COMMAND_MASK;
}

std::size_t enet_data_size(const ENetProtocol& command) {
  switch (enet_kind(command)) {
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
void neutralise_terms(Connect& terms) {
  terms.mtu = htonl(kEnetMtu);
  terms.incomingBandwidth = terms.outgoingBandwidth = 0;
}

Ruling rule_on(ENetProtocol& command, const EnetRules& rules, const EnetPeerView& view) {
  const auto message = [&](std::size_t size, std::uint16_t sequence) {
    if (size > rules.max_message_bytes || command.header.channelID != 0) return Ruling::kBroken;
    const auto ahead = static_cast<std::int16_t>(sequence - view.last_delivered);
    return ahead > rules.max_ahead ? Ruling::kSkip : Ruling::kKeep;
  };
  switch (enet_kind(command)) {
    case ENET_PROTOCOL_COMMAND_ACKNOWLEDGE:
    case ENET_PROTOCOL_COMMAND_PING: return Ruling::kKeep;
    case ENET_PROTOCOL_COMMAND_CONNECT:
      neutralise_terms(command.connect);
      return view.may_connect ? Ruling::kKeep : Ruling::kSkip;
    case ENET_PROTOCOL_COMMAND_VERIFY_CONNECT:
      neutralise_terms(command.verifyConnect);
      return rules.side == Side::kClient ? Ruling::kKeep : Ruling::kBroken;
    case ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT:
      command.bandwidthLimit.incomingBandwidth = command.bandwidthLimit.outgoingBandwidth = 0;
      return Ruling::kKeep;
    case ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE:
      command.throttleConfigure.packetThrottleDeceleration = 0;
      return Ruling::kKeep;

    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
      return message(enet_data_size(command), ntohs(command.header.reliableSequenceNumber));
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
      if (!tiles_its_message(command.sendFragment)) return Ruling::kBroken;
      return message(ntohl(command.sendFragment.totalLength),
                     ntohs(command.sendFragment.startSequenceNumber));
    default: return Ruling::kBroken;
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
    const std::uint8_t kind = reader.rest()[0] & ENET_PROTOCOL_COMMAND_MASK;
    if (count > ENET_PROTOCOL_MAXIMUM_PACKET_COMMANDS || kind == ENET_PROTOCOL_COMMAND_NONE ||
        kind >= ENET_PROTOCOL_COMMAND_COUNT)
      return kBroken;
    const Bytes fields = reader.bytes(enet_protocol_command_size(kind));
    if (!reader.ok()) return kBroken;
    ENetProtocol command{};
    std::memcpy(&command, fields.data(), fields.size());
    const Bytes data = reader.bytes(enet_data_size(command));
    const Ruling ruling = rule_on(command, rules, view);
    if (!reader.ok() || ruling == Ruling::kBroken) return kBroken;
    if (ruling == Ruling::kSkip || opens != (kind == ENET_PROTOCOL_COMMAND_CONNECT)) continue;
    writer.bytes({reinterpret_cast<const std::uint8_t*>(&command), fields.size()}).bytes(data);
    if (opens) return {.connects = true, .size = writer.size()};
  }
  return {.size = writer.size() > header_size ? writer.size() : 0};
}

}  // namespace pileup::transport
