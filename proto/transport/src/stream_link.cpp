#include "stream_link.h"

#include <array>
#include <bit>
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
                       Transmit transmit, std::size_t max_early_bytes)
    : transmit_(std::move(transmit)),
      max_message_bytes_(max_message_bytes),
      timeout_(timeout),
      // TCP resends by itself. A WebSocket loses only what a full queue drops.
      least_resend_interval_(std::chrono::milliseconds(carrier == Carrier::kWebSocket ? 1000 : 60)),
      sent_(kWindow),
      early_(std::bit_ceil(max_early_bytes / kPieceBytes)) {}

void StreamLink::set_window(std::size_t bytes) {
  window_ = static_cast<std::uint32_t>(bytes / kPieceBytes);
  if (window_ <= sent_.size()) return;
  std::vector<SentPiece> wider(std::bit_ceil(window_));
  for (std::uint32_t number = oldest_in_flight_; number != next_to_send_; ++number)
    wider[number % wider.size()] = sent(number);
  sent_ = std::move(wider);
}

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
    SentPiece& piece = sent(number);
    if (!arrived || std::exchange(piece.arrived, true)) continue;
    // Of a piece that went twice, no one knows which copy is answered, and one that was past the
    // last acknowledgement's reach may have waited for that.
    if (piece.first_sent != piece.last_sent ||
        (number - oldest_in_flight_ >= kWindow && piece.first_sent < last_resent_))
      continue;
    const Time sample = now - piece.last_sent;
    round_trip_ = round_trip_ ? *round_trip_ + (sample - *round_trip_) / 8 : sample;
  }
  while (oldest_in_flight_ != next_to_send_ && sent(oldest_in_flight_).arrived)
    acknowledged_bytes_ += sent(oldest_in_flight_++).size;
  if (acknowledged_bytes_ > outgoing_.size() / 2)
    outgoing_.erase(0, std::exchange(acknowledged_bytes_, 0));
  return true;
}

bool StreamLink::take_piece(std::uint32_t number, Bytes bytes) {
  const auto ahead = static_cast<std::int32_t>(number - next_expected_);
  if (bytes.size() > kPieceBytes || ahead >= std::ssize(early_)) return false;
  owes_acknowledgement_ = true;
  if (ahead < 0) return true;
  if (ahead == 0) {
    incoming_ += text_of(bytes);
    for (; early(++next_expected_); --early_count_)
      incoming_ += *std::exchange(early(next_expected_), {});
    return find_whole_messages();
  }
  early_count_ += early(number) ? 0 : 1;
  early(number) = text_of(bytes);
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
  lost_ |=
      oldest_in_flight_ != next_to_send_ && now - sent(oldest_in_flight_).first_sent >= timeout_;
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
    SentPiece& piece = sent(number);
    // Of those past the acknowledgements' reach, nothing is known yet.
    if (!piece.arrived && number - oldest_in_flight_ < kWindow &&
        now - piece.last_sent >= resend_interval(piece.last_sent - piece.first_sent)) {
      piece.last_sent = last_resent_ = now;
      transmit(number, rest.substr(0, piece.size));
    }
    rest.remove_prefix(piece.size);
  }
  while ((!rest.empty() || now >= next_ping_) && next_to_send_ - oldest_in_flight_ < window_) {
    const std::string_view bytes = rest.substr(0, kPieceBytes);
    sent(next_to_send_) = {bytes.size(), now, now};
    transmit(next_to_send_++, bytes);
    rest.remove_prefix(bytes.size());
    next_ping_ = now + kStreamPingInterval;
  }
  if (owes_acknowledgement_) transmit({});
}

void StreamLink::transmit(std::optional<std::uint32_t> piece, std::string_view bytes) {
  std::array<std::uint8_t, 16 + kPieceBytes> datagram;
  ByteWriter writer(datagram);
  std::uint64_t later = 0;
  for (std::uint32_t ahead = 1; ahead < kWindow && early_count_ != 0; ++ahead)
    later |= early(next_expected_ + ahead) ? std::uint64_t{1} << ahead : 0;
  writer.number(next_expected_, 4).number(later, 8);
  if (piece) writer.number(*piece, 4).bytes(bytes_of(bytes));
  owes_acknowledgement_ = false;
  transmit_(writer.written());
}

float StreamLink::round_trip_ms() const {
  return static_cast<float>(to_seconds(round_trip_.value_or(Time{})) * 1000);
}

}  // namespace pileup::transport
