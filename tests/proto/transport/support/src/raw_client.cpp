#include "pileup/testing/raw_client.h"

#include <initializer_list>

namespace pileup::testing {
namespace {

constexpr std::uint32_t kWantsAck = 0x80;
constexpr std::uint32_t kHasSentTime = 0x8000;
constexpr std::uint32_t kNoSlot = 0xFFF;
constexpr std::uint32_t kNoChannel = 0xFF;
/// Of each command's fields, by its number.
constexpr std::array<std::size_t, 13> kCommandBytes{0, 8, 48, 44, 8, 4, 6, 8, 24, 8, 12, 16, 24};

/// From pairs of value and width.
std::string pack(std::initializer_list<std::pair<std::size_t, std::size_t>> fields) {
  std::array<std::uint8_t, 64> buffer{};
  transport::ByteWriter writer(buffer);
  for (const auto& [value, width] : fields) writer.number(value, width);
  return std::string(transport::text_of(writer.written()));
}

std::string command_header(std::uint32_t command, std::uint32_t channel, std::uint32_t sequence) {
  return pack({{command, 1}, {channel, 1}, {sequence, 2}});
}

}  // namespace

transport::Datagram datagram_to(const transport::Address& to, std::string_view bytes) {
  transport::Datagram datagram{.peer = to};
  bytes = bytes.substr(0, transport::kMaxDatagramBytes);
  datagram.size = static_cast<std::uint16_t>(
      transport::ByteWriter(datagram.data).bytes(transport::bytes_of(bytes)).size());
  return datagram;
}

std::string enet_connect(const EnetTerms& terms) {
  const std::string session = pack({{0, 2}, {0xFFFF, 2}});
  const std::string mtu_window_channels = pack({{terms.mtu, 4}, {65536, 4}, {1, 4}});
  const std::string bandwidth = pack({{terms.bandwidth, 4}, {terms.bandwidth, 4}});
  const std::string throttle = pack({{5000, 4}, {2, 4}, {2, 4}});
  return pack({{kNoSlot | kHasSentTime, 2}, {0, 2}}) +
         command_header(2 | kWantsAck, kNoChannel, 1) + session + mtu_window_channels + bandwidth +
         throttle + pack({{terms.connect_id, 4}, {0, 4}});
}

std::string enet_reliable(std::uint16_t sequence, std::string_view data) {
  return (command_header(6 | kWantsAck, 0, sequence) + pack({{data.size(), 2}})).append(data);
}

std::string enet_fragment(std::uint32_t count, std::uint32_t number, std::uint32_t total,
                          std::uint32_t offset, std::string_view data) {
  return (command_header(8 | kWantsAck, 0, number + 1) +
          pack({{1, 2}, {data.size(), 2}, {count, 4}, {number, 4}, {total, 4}, {offset, 4}}))
      .append(data);
}

std::string enet_bandwidth_limit(std::uint32_t bytes_per_s) {
  return command_header(10 | kWantsAck, kNoChannel, 2) + pack({{bytes_per_s, 4}, {bytes_per_s, 4}});
}

RawClient::RawClient(std::unique_ptr<transport::Socket> socket, const transport::Address& server,
                     Stage last, const EnetTerms& terms, const transport::KeyPair& keys)
    : socket_(std::move(socket)),
      server_(server),
      last_(last),
      terms_(terms),
      handshake_(keys, ephemeral_, transport::bytes_of(transport::kNoisePrologue)),
      knock_{.ephemeral = ephemeral_.public_key} {
  handshake_.write_first({});
}

void RawClient::poll() {
  transport::Datagram datagram;
  while (socket_->receive({&datagram, 1}) == 1) receive(datagram);
  if (stage_ >= last_) return;
  if (stage_ < Stage::kHasKeys) {
    transport::write_connect_request(datagram, knock_);
    return send(datagram);
  }
  if (stage_ == Stage::kHasKeys) {
    send(finish_);
    send_sealed(transport::PacketType::kEnet, enet_connect(terms_));
  }
}

void RawClient::receive(const transport::Datagram& datagram) {
  if (sealer_) {
    transport::PacketCipher::Plaintext plain;
    const auto opened = sealer_->open(datagram, plain);
    if (opened.status != transport::OpenStatus::kAuthentic) return;
    stage_ = std::max(stage_, Stage::kSealed);
    if (transport::type_of(datagram) == transport::PacketType::kEnet)
      return receive_enet(opened.payload);
    if (transport::type_of(datagram) == transport::PacketType::kUnreliable) ++unreliable_heard;
    if (transport::type_of(datagram) == transport::PacketType::kControl)
      farewell = transport::read_control(opened.payload);
    return;
  }
  const std::optional<transport::Bytes> body = transport::read_answer(datagram, knock_);
  if (body && transport::type_of(datagram) == transport::PacketType::kCookie) {
    knock_.cookie = transport::ByteReader(*body).array<16>();
    stage_ = Stage::kHasCookie;
  } else if (body && transport::type_of(datagram) == transport::PacketType::kReply) {
    const std::string payload = handshake_.read_second(*body).value();
    const transport::WireId id =
        transport::ByteReader(transport::bytes_of(payload)).number(transport::kWireIdBytes);
    transport::write_finish(finish_, id, transport::bytes_of(handshake_.write_third({}).value()));
    sealer_.emplace(transport::PeerRole::kClient, id, handshake_.split());
    stage_ = Stage::kHasKeys;
  }
}

void RawClient::receive_enet(transport::Bytes payload) {
  transport::ByteReader reader(payload);
  const std::uint32_t sent_time = (reader.number(2) & kHasSentTime) != 0 ? reader.number(2) : 0;
  std::string acknowledgements;
  while (reader.ok() && !reader.rest().empty()) {
    const auto kind = static_cast<std::uint8_t>(reader.rest()[0] & 0x0F);
    transport::ByteReader fields(reader.bytes(kCommandBytes.at(kind)));
    const bool wants_ack = (fields.number(1) & kWantsAck) != 0;
    const std::uint32_t channel = fields.number(1);
    const std::uint32_t sequence = fields.number(2);
    const std::uint32_t first = fields.number(2);
    const std::uint32_t second = fields.number(2);
    if (kind == 6) reader.bytes(first);
    if (kind == 8) reader.bytes(second);
    if (kind == 3 && last_ == Stage::kConnected) {
      enet_header = static_cast<std::uint16_t>(first | (second & 3) << 12);
      stage_ = Stage::kConnected;
    }
    commands_heard.push_back(kind);
    if (wants_ack && acknowledges && stage_ == Stage::kConnected) {
      acknowledgements +=
          command_header(1, channel, sequence) + pack({{sequence, 2}, {sent_time, 2}});
    }
  }
  if (!acknowledgements.empty()) send_commands(acknowledgements);
}

void RawClient::send_commands(std::string_view commands) {
  send_sealed(transport::PacketType::kEnet,
              pack({{enet_header | kHasSentTime, 2}, {0, 2}}).append(commands));
}

void RawClient::send_reliable(std::string_view message) {
  send_commands(enet_reliable(++last_sequence_, message));
}

void RawClient::send_sealed(transport::PacketType type, std::string_view payload) {
  transport::Datagram datagram;
  sealer_.value().seal(type, transport::bytes_of(payload.substr(0, transport::kMaxSealedPayload)),
                       datagram);
  send(datagram);
}

void RawClient::send(transport::Datagram& datagram) {
  datagram.peer = server_;
  socket_->send({&datagram, 1});
}

}  // namespace pileup::testing
