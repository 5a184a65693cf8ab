#pragma once

#include <optional>
#include <string>
#include <vector>

#include "pileup/transport/connection.h"
#include "reliable_link.h"

namespace pileup::transport {

/// Reliable messages for a browser: one stream of bytes each way, cut into numbered pieces, with
/// selective repeat. docs/transport.md has the format.
class StreamLink final : public ReliableLink {
 public:
  /// Pieces in flight at first, and those that an acknowledgement tells of.
  static constexpr std::uint32_t kWindow = 64;
  /// Leaves room for what a data channel adds to a datagram.
  static constexpr std::size_t kPieceBytes = 1024;

  /// `max_early_bytes` can wait for a lost piece.
  StreamLink(Carrier carrier, std::size_t max_message_bytes, Time timeout, Transmit transmit,
             std::size_t max_early_bytes = kUsualWindowBytes);

  /// No more than the other end's `max_early_bytes`.
  void set_window(std::size_t bytes);

  bool deliver(Bytes datagram, Time now) override;
  std::span<const std::string_view> service(Time now) override;
  void send(std::string_view message) override;
  void flush(Time now) override;

  bool has_opened() const override { return opened_; }
  bool is_lost() const override { return lost_; }
  std::size_t backlog() const override { return outgoing_.size() - acknowledged_bytes_; }
  float round_trip_ms() const override;

 private:
  struct SentPiece {
    std::size_t size = 0;
    Time first_sent{}, last_sent{};
    bool arrived = false;
  };

  SentPiece& sent(std::uint32_t number) { return sent_[number % sent_.size()]; }
  std::optional<std::string>& early(std::uint32_t number) { return early_[number % early_.size()]; }
  bool take_acknowledgement(std::uint32_t next, std::uint64_t later, Time now);
  bool take_piece(std::uint32_t number, Bytes bytes);
  bool find_whole_messages();
  void transmit(std::optional<std::uint32_t> piece, std::string_view bytes = {});
  Time resend_interval(Time waited) const;

  Transmit transmit_;
  std::size_t max_message_bytes_;
  Time timeout_;
  Time least_resend_interval_;
  bool opened_ = false, lost_ = false;

  std::string outgoing_;  ///< Acknowledged, then in flight, then not yet sent.
  std::size_t acknowledged_bytes_ = 0;
  std::uint32_t window_ = kWindow;
  std::vector<SentPiece> sent_;  ///< By number modulo its size, a power of 2, as is `early_`.
  std::uint32_t oldest_in_flight_ = 0, next_to_send_ = 0;
  Time next_ping_{}, last_resent_{};
  std::optional<Time> round_trip_;

  std::vector<std::optional<std::string>> early_;
  std::uint32_t next_expected_ = 0;
  std::uint32_t early_count_ = 0;
  bool owes_acknowledgement_ = false;
  std::string incoming_;
  std::size_t whole_bytes_ = 0;  ///< The start of `incoming_` that is whole messages.
  std::string given_;
  std::vector<std::string_view> messages_;
};

}  // namespace pileup::transport
