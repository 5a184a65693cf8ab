#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "reliable_link.h"

namespace pileup::transport {

/// Reliable messages for a browser: one stream of bytes each way, cut into numbered pieces, with
/// selective repeat. Both ends are alike. docs/transport.md has the format.
class StreamLink final : public ReliableLink {
 public:
  /// Pieces in flight, and so also those that can wait for a lost one.
  static constexpr std::uint32_t kWindow = 64;
  /// Leaves room for what a data channel adds to a datagram.
  static constexpr std::size_t kPieceBytes = 1024;

  StreamLink(Carrier carrier, std::size_t max_message_bytes, Time timeout, Transmit transmit);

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
  std::array<SentPiece, kWindow> sent_;  ///< By number modulo the window, as is `early_`.
  std::uint32_t oldest_in_flight_ = 0, next_to_send_ = 0;
  Time next_ping_{};
  std::optional<Time> round_trip_;

  std::array<std::string, kWindow> early_;
  std::uint32_t next_expected_ = 0;
  std::uint64_t early_mask_ = 0;  ///< Bit n stands for piece `next_expected_ + n`.
  bool owes_acknowledgement_ = false;
  std::string incoming_;
  std::size_t whole_bytes_ = 0;  ///< The start of `incoming_` that is whole messages.
  std::string given_;
  std::vector<std::string_view> messages_;
};

}  // namespace pileup::transport
