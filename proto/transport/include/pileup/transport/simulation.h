// A network in memory, and a bad link to put in front of any socket.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "pileup/transport/clock.h"
#include "pileup/transport/socket.h"

namespace pileup::transport {

/// Delivers each datagram at once and in order. For one thread. It must outlive its sockets.
class SimulatedNetwork {
 public:
  SimulatedNetwork();
  ~SimulatedNetwork();

  ManualClock& clock() { return clock_; }
  void advance(Time step) { clock_.advance(step); }

  /// Any address will do; "::" becomes 127.0.0.1, and port 0 a free one. Throws
  /// std::runtime_error if it is taken. A socket holds 8,192 datagrams and loses the rest.
  std::unique_ptr<Socket> open(Address local = Address::loopback());
  /// Gives an open socket another address, as a NAT or a change of network does.
  void move(const Address& from, const Address& to);
  /// Delivers a datagram as if `from` had sent it.
  void inject(const Address& from, const Datagram& datagram);

  /// Sees, and may change, every datagram that a socket sends. Returning false loses it.
  std::function<bool(const Address& from, Datagram& datagram)> tap;

 private:
  class Port;
  struct Ports;
  ManualClock clock_{std::chrono::seconds(1)};
  std::unique_ptr<Ports> ports_;
};

struct LinkConditions {
  double latency_ms = 0;         ///< Added to the round trip, half each way.
  double jitter_ms = 0;          ///< The round trip varies by up to this much either side.
  double loss_percent = 0;       ///< Each way, as are all below.
  double loss_burst = 1;         ///< The mean number of datagrams lost in a row; at least 1.
  double duplicate_percent = 0;  ///< Arrive twice.
  double reorder_percent = 0;    ///< Arrive 20 to 60 ms late, behind later ones.
  double rate_kbit = 0;          ///< Of UDP payload, behind a queue of 250 ms. 0 is no cap.

  bool perfect() const { return *this == LinkConditions{}; }
  bool operator==(const LinkConditions&) const = default;
};

/// Throws InputError, naming the field, for a value out of range.
void validate(const LinkConditions& conditions);

/// Worsens both directions of the socket that it wraps; one seed gives one run. What it holds back
/// moves on during send() and receive(), so its timing is as fine as those calls are frequent.
class BadLink final : public Socket {
 public:
  BadLink(std::unique_ptr<Socket> inner, const Clock& clock, const LinkConditions& conditions,
          std::uint64_t seed);
  ~BadLink() override;

  void set_conditions(const LinkConditions& conditions);

  void send(std::span<const Datagram> batch) override;
  std::size_t receive(std::span<Datagram> batch) override;
  Address local_address() const override { return inner_->local_address(); }

 private:
  class Direction;
  void release_outgoing(Time now);

  std::unique_ptr<Socket> inner_;
  const Clock& clock_;
  std::unique_ptr<Direction> outgoing_;
  std::unique_ptr<Direction> incoming_;
};

}  // namespace pileup::transport
