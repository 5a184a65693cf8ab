#include "stream_link.h"

#include <utility>

namespace pileup::transport {
namespace {

constexpr std::size_t kStreamLengthBytes = 4;
/// An empty piece keeps an idle link alive, and times it.
constexpr Time kStreamPingInterval = std::chrono::seconds(1);
constexpr Time kFirstRoundTripGuess = std::chrono::milliseconds(150);
constexpr Time kLongestBackoff = std::chrono::milliseconds(500);

std::size_t message_size_at(std::string_view stream) {
  return ByteReader(bytes_of(stream)).number(kStreamLengthBytes);
}

}  // namespace

StreamLink::StreamLink(Carrier carrier, std::size_t max_message_bytes, Time timeout,
                       Transmit transmit)
    : transmit_(std::move(transmit)),
      max_message_bytes_(max_message_bytes),
      timeout_(timeout),
      // TCP resends by itself. A WebSocket loses only what a full queue drops.
      least_resend_interval_(
          std::chrono::milliseconds(carrier == Carrier::kWebSocket ? 1000 : 60)) {}

bool StreamLink::deliver(Bytes datagram, Time now) {
  ByteReader reader(datagram);
  const std::uint32_t next = reader.number(4);
  const auto later = reader.number<std::uint64_t>(8);
  if (!reader.ok() || !take_acknowledgement(next, later, now)) return false;
  opened_ = true;
  if (reader.rest().empty()) return true;
  const std::uint32_t number = reader.number(4);
  return reader.ok() && take_piece(number, reader.rest());
}

bool StreamLink::take_acknowledgement(std::uint32_t next, std::uint64_t later, Time now) {
  if (static_cast<std::int32_t>(next - next_to_send_) > 0) return false;
  for (std::uint32_t number = oldest_in_flight_; number != next_to_send_; ++number) {
    const auto ahead = static_cast<std::int32_t>(number - next);
    const bool arrived = ahead < 0 || (ahead < std::int32_t{kWindow} && (later >> ahead & 1) != 0);
    SentPiece& piece = sent_[number % kWindow];
    if (!arrived || std::exchange(piece.arrived, true)) continue;
    // Of a piece that went twice, no one knows which copy is answered.
    if (piece.first_sent != piece.last_sent) continue;
    const Time sample = now - piece.last_sent;
    round_trip_ = round_trip_ ? *round_trip_ + (sample - *round_trip_) / 8 : sample;
  }
  while (oldest_in_flight_ != next_to_send_ && sent_[oldest_in_flight_ % kWindow].arrived)
    acknowledged_bytes_ += sent_[oldest_in_flight_++ % kWindow].size;
  if (acknowledged_bytes_ > outgoing_.size() / 2)
    outgoing_.erase(0, std::exchange(acknowledged_bytes_, 0));
  return true;
}

bool StreamLink::take_piece(std::uint32_t number, Bytes bytes) {
  const auto ahead = static_cast<std::int32_t>(number - next_expected_);
  if (bytes.size() > kPieceBytes || ahead >= std::int32_t{kWindow}) return false;
  owes_acknowledgement_ = true;
  if (ahead < 0) return true;
  if (ahead == 0) {
    incoming_ += text_of(bytes);
    for (++next_expected_; ((early_mask_ >>= 1) & 1) != 0; ++next_expected_)
      incoming_ += early_[next_expected_ % kWindow];
    return find_whole_messages();
  }
  early_[number % kWindow] = text_of(bytes);
  early_mask_ |= std::uint64_t{1} << ahead;
  return true;
}

bool StreamLink::find_whole_messages() {
  while (incoming_.size() - whole_bytes_ >= kStreamLengthBytes) {
    const std::size_t size = message_size_at(std::string_view(incoming_).substr(whole_bytes_));
    if (size > max_message_bytes_) return false;
    if (incoming_.size() - whole_bytes_ - kStreamLengthBytes < size) break;
    whole_bytes_ += kStreamLengthBytes + size;
  }
  return true;
}

std::span<const std::string_view> StreamLink::service(Time now) {
  lost_ |= oldest_in_flight_ != next_to_send_ &&
           now - sent_[oldest_in_flight_ % kWindow].first_sent >= timeout_;
  given_.assign(incoming_, 0, whole_bytes_);
  incoming_.erase(0, std::exchange(whole_bytes_, 0));
  messages_.clear();
  for (std::string_view rest = given_; !rest.empty();) {
    messages_.push_back(rest.substr(kStreamLengthBytes, message_size_at(rest)));
    rest.remove_prefix(kStreamLengthBytes + messages_.back().size());
  }
  return messages_;
}

void StreamLink::send(std::string_view message) {
  std::array<std::uint8_t, kStreamLengthBytes> length{};
  outgoing_ += text_of(ByteWriter(length).number(message.size(), length.size()).written());
  outgoing_ += message;
}

Time StreamLink::resend_interval(Time waited) const {
  const Time round_trip = round_trip_.value_or(kFirstRoundTripGuess);
  return least_resend_interval_ + round_trip * 3 / 2 + std::min(waited, kLongestBackoff);
}

void StreamLink::flush(Time now) {
  std::string_view rest = std::string_view(outgoing_).substr(acknowledged_bytes_);
  for (std::uint32_t number = oldest_in_flight_; number != next_to_send_; ++number) {
    SentPiece& piece = sent_[number % kWindow];
    if (!piece.arrived &&
        now - piece.last_sent >= resend_interval(piece.last_sent - piece.first_sent)) {
      piece.last_sent = now;
      transmit(number, rest.substr(0, piece.size));
    }
    rest.remove_prefix(piece.size);
  }
  while ((!rest.empty() || now >= next_ping_) && next_to_send_ - oldest_in_flight_ < kWindow) {
    const std::string_view bytes = rest.substr(0, kPieceBytes);
    sent_[next_to_send_ % kWindow] = {bytes.size(), now, now};
    transmit(next_to_send_++, bytes);
    rest.remove_prefix(bytes.size());
    next_ping_ = now + kStreamPingInterval;
  }
  if (owes_acknowledgement_) transmit({});
}

void StreamLink::transmit(std::optional<std::uint32_t> piece, std::string_view bytes) {
  std::array<std::uint8_t, 16 + kPieceBytes> datagram;
  ByteWriter writer(datagram);
  writer.number(next_expected_, 4).number(early_mask_, 8);
  if (piece) writer.number(*piece, 4).bytes(bytes_of(bytes));
  owes_acknowledgement_ = false;
  transmit_(writer.written());
}

float StreamLink::round_trip_ms() const {
  return static_cast<float>(to_seconds(round_trip_.value_or(Time{})) * 1000);
}

}  // namespace pileup::transport
