// The datagrams of docs/transport.md that are not sealed, and the control frames that are.
#pragma once

#include <optional>
#include <string>

#include "bytes.h"
#include "pileup/transport/connection.h"
#include "pileup/transport/keys.h"
#include "pileup/transport/socket.h"
#include "pileup/transport/status.h"

namespace pileup::transport {

inline constexpr std::uint8_t kTransportVersion = 1;
inline constexpr std::string_view kNoisePrologue = "Pileup transport 1";

/// The first byte of a datagram.
enum class PacketType : std::uint8_t {
  kNone = 0,
  kConnectRequest = 1,
  kCookie = 2,
  kReply = 3,
  kFinish = 4,
  kRefusal = 5,
  kStatusQuestion = 6,
  kStatusAnswer = 7,
  kEnet = 16,
  kControl = 17,
  kUnreliable = 18,
  kStream = 19,
};

inline bool is_sealed(PacketType type) {
  return type >= PacketType::kEnet && type <= PacketType::kStream;
}

inline PacketType type_of(const Datagram& datagram) {
  return datagram.size == 0 ? PacketType::kNone : PacketType{datagram.data[0]};
}

/// The server's name for a connection, which outlasts a change of address. Never 0.
using WireId = std::uint32_t;
inline constexpr std::size_t kWireIdBytes = 3;

/// Requests are padded to these sizes, so that no answer is larger.
inline constexpr std::size_t kConnectRequestBytes = 128;
inline constexpr std::size_t kStatusQuestionBytes = 256;

using Cookie = std::array<std::uint8_t, 16>;

struct ConnectRequest {
  std::uint8_t version = kTransportVersion;
  PublicKey ephemeral;  ///< Noise's first message.
  Cookie cookie{};

  /// What answers repeat, so that only those on the path can forge one.
  std::uint64_t echo() const { return ByteReader(ephemeral.bytes).number<std::uint64_t>(8); }
};

// Each write fills a datagram's bytes and leaves its peer alone.
void write_connect_request(Datagram& out, const ConnectRequest& request);
std::optional<ConnectRequest> read_connect_request(const Datagram& datagram);

/// A cookie, reply or refusal.
void write_answer(Datagram& out, PacketType type, std::uint64_t echo, Bytes body);
/// Its body, or nothing unless it answers `request`.
std::optional<Bytes> read_answer(const Datagram& datagram, const ConnectRequest& request);

void write_finish(Datagram& out, WireId id, Bytes noise_message);
/// Of a finish, or of a sealed datagram to a server; 0 if it is too short.
WireId read_wire_id(const Datagram& datagram);

void write_status_question(Datagram& out, std::uint64_t token);
std::optional<std::uint64_t> read_status_question(const Datagram& datagram);
void write_status_answer(Datagram& out, std::uint64_t token, const ServerStatus& status);
std::optional<ServerStatus> read_status_answer(const Datagram& datagram, std::uint64_t& token);

/// The first byte of a control frame. Unknown ones are skipped.
enum class ControlType : std::uint8_t { kClose = 1, kChallenge = 2, kResponse = 3 };

struct ControlFrame {
  ControlType type{};
  Reason reason = Reason::kUnknown;  ///< Close, as is `text`.
  std::string text;
  std::uint64_t token = 0;  ///< Challenge and response.
};

/// A close is sent this many times, since nothing acknowledges it.
inline constexpr int kCloseRepeats = 3;

std::string write_control(const ControlFrame& control);
std::optional<ControlFrame> read_control(Bytes frame);
Reason reason_from_wire(std::uint32_t number);

}  // namespace pileup::transport
