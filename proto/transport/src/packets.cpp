#include "packets.h"

#include "pileup/base/text.h"

namespace pileup::transport {
namespace {

constexpr std::uint32_t kMagic = 0x504C5550;  // "PLUP"
constexpr std::size_t kMaxStatusTextBytes = 64;

ByteWriter begin_packet(Datagram& out, PacketType type) {
  ByteWriter writer(out.data);
  writer.number(static_cast<std::uint8_t>(type), 1);
  return writer;
}

void end_packet(Datagram& out, const ByteWriter& writer) {
  out.size = static_cast<std::uint16_t>(writer.size());
}

ByteReader after_type(const Datagram& datagram) {
  ByteReader reader(datagram.bytes());
  reader.bytes(1);
  return reader;
}

}  // namespace

bool is_sealed(const Datagram& datagram) { return is_sealed(type_of(datagram)); }

void write_connect_request(Datagram& out, const ConnectRequest& request) {
  end_packet(out, begin_packet(out, PacketType::kConnectRequest)
                      .number(kMagic, 4)
                      .number(request.version, 1)
                      .bytes(request.ephemeral.bytes)
                      .bytes(request.cookie)
                      .pad_to(kConnectRequestBytes));
}

std::optional<ConnectRequest> read_connect_request(const Datagram& datagram) {
  ByteReader reader = after_type(datagram);
  if (datagram.size < kConnectRequestBytes || reader.number(4) != kMagic) return {};
  return ConnectRequest{reader.number<std::uint8_t>(1), {reader.array<32>()}, reader.array<16>()};
}

void write_answer(Datagram& out, PacketType type, std::uint64_t echo, Bytes body) {
  end_packet(out, begin_packet(out, type).number(echo, 8).bytes(body));
}

std::optional<Bytes> read_answer(const Datagram& datagram, const ConnectRequest& request) {
  ByteReader reader = after_type(datagram);
  if (reader.number<std::uint64_t>(8) != request.echo() || !reader.ok()) return {};
  return reader.rest();
}

void write_finish(Datagram& out, WireId id, Bytes noise_message) {
  end_packet(out,
             begin_packet(out, PacketType::kFinish).number(id, kWireIdBytes).bytes(noise_message));
}

WireId read_wire_id(const Datagram& datagram) { return after_type(datagram).number(kWireIdBytes); }

void write_status_question(Datagram& out, std::uint64_t token) {
  end_packet(out, begin_packet(out, PacketType::kStatusQuestion)
                      .number(kMagic, 4)
                      .number(kTransportVersion, 1)
                      .number(token, 8)
                      .pad_to(kStatusQuestionBytes));
}

std::optional<std::uint64_t> read_status_question(const Datagram& datagram) {
  ByteReader reader = after_type(datagram);
  if (datagram.size < kStatusQuestionBytes || reader.number(4) != kMagic) return {};
  reader.bytes(1);  // Every version may ask.
  return reader.number<std::uint64_t>(8);
}

void write_status_answer(Datagram& out, std::uint64_t token, const ServerStatus& status) {
  ByteWriter writer = begin_packet(out, PacketType::kStatusAnswer);
  writer.number(token, 8).number(kTransportVersion, 1).number(status.locked ? 1 : 0, 1);
  writer.number(status.players, 4).number(status.max_players, 4);
  for (const std::string* text : {&status.name, &status.level, &status.mode}) {
    const std::string cut = plain_text(*text, kMaxStatusTextBytes);
    writer.number(cut.size(), 1).bytes(bytes_of(cut));
  }
  end_packet(out, writer);
}

std::optional<ServerStatus> read_status_answer(const Datagram& datagram, std::uint64_t& token) {
  ByteReader reader = after_type(datagram);
  ServerStatus status;
  token = reader.number<std::uint64_t>(8);
  reader.bytes(1);  // Later versions only add at the end.
  status.locked = (reader.number(1) & 1) != 0;
  status.players = reader.number(4);
  status.max_players = reader.number(4);
  for (std::string* text : {&status.name, &status.level, &status.mode})
    *text = plain_text(text_of(reader.bytes(reader.number(1))), kMaxStatusTextBytes);
  if (type_of(datagram) != PacketType::kStatusAnswer || !reader.ok()) return {};
  return status;
}

std::string write_control(const ControlFrame& control) {
  std::array<std::uint8_t, 2 + kMaxReasonBytes> frame{};
  ByteWriter writer(frame);
  writer.number(static_cast<std::uint8_t>(control.type), 1);
  if (control.type == ControlType::kClose) {
    writer.number(static_cast<std::uint8_t>(control.reason), 1);
    writer.bytes(bytes_of(plain_text(control.text, kMaxReasonBytes)));
  } else {
    writer.number(control.token, 8);
  }
  return std::string(text_of(writer.written()));
}

std::optional<ControlFrame> read_control(Bytes frame) {
  ByteReader reader(frame);
  ControlFrame control{.type = reader.number<ControlType>(1)};
  if (control.type == ControlType::kClose) {
    control.reason = reason_from_wire(reader.number(1));
    control.text = plain_text(text_of(reader.rest()), kMaxReasonBytes);
  } else {
    control.token = reader.number<std::uint64_t>(8);
  }
  if (!reader.ok()) return {};
  return control;
}

Reason reason_from_wire(std::uint32_t number) {
  return number < kReasonCount ? static_cast<Reason>(number) : Reason::kUnknown;
}

}  // namespace pileup::transport
