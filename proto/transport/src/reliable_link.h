#pragma once

#include <functional>
#include <memory>

#include "packets.h"
#include "pileup/transport/clock.h"

namespace pileup::transport {

/// One end of a connection's reliable messages, over plain datagrams that may be lost.
class ReliableLink {
 public:
  /// Seals and sends one datagram.
  using Transmit = std::function<void(Bytes)>;

  virtual ~ReliableLink() = default;

  /// Takes a datagram from the other end. False if that broke the rules.
  virtual bool deliver(Bytes datagram, Time now) = 0;
  /// Gives the messages that are now whole. They last until the next call.
  virtual std::span<const std::string_view> service(Time now) = 0;
  virtual void send(std::string_view message) = 0;
  virtual void flush(Time now) = 0;

  virtual bool has_opened() const = 0;
  /// The other end has acknowledged nothing for too long.
  virtual bool is_lost() const = 0;
  /// Bytes not yet acknowledged.
  virtual std::size_t backlog() const = 0;
  virtual float round_trip_ms() const = 0;
};

/// The type of the sealed datagrams that hold reliable messages.
inline PacketType reliable_type(Carrier carrier) {
  return carrier == Carrier::kUdp ? PacketType::kEnet : PacketType::kStream;
}

/// A client's end. Each platform defines it, since a browser has no ENet.
std::unique_ptr<ReliableLink> dial_link(Carrier carrier, Time timeout,
                                        ReliableLink::Transmit transmit);

/// Throws std::length_error if no connection can carry the message.
void check_message_size(std::string_view message, Delivery delivery);

}  // namespace pileup::transport
