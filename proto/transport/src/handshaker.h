#pragma once

#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include "noise.h"
#include "packets.h"
#include "pileup/base/rate_limiter.h"
#include "pileup/transport/listener.h"
#include "send_queue.h"

namespace pileup::transport {

/// All that a server does for those who are not yet connected: cookies, key exchanges, status, and
/// the limits on each. It keeps nothing for an address that has not returned a cookie.
class Handshaker {
 public:
  struct NewClient {
    WireId id = 0;
    PublicKey key;
    SessionKeys keys;
  };
  /// The part of an address that limits count by. The port is 0 unless it counts too.
  using Source = Address;

  Handshaker(const KeyPair& keys, const ListenerLimits& limits, ListenerStats& stats,
             SendQueue& send_queue);

  void answer_status(const Datagram& question, Time now);
  void answer_connect_request(const Datagram& datagram, Time now);
  /// Gives the client if the datagram completes a handshake. Its id is taken until free_id().
  std::optional<NewClient> finish(const Datagram& datagram, Time now);
  bool is_joining(WireId id) const { return joins_.contains(id); }
  void free_id(WireId id) { taken_ids_.erase(id); }
  void forget_old(Time now);

  Source source_of(const Address& address) const;
  bool has_room(const Source& source) const;
  std::optional<Reason> refusal(const Source& source) const;
  void count_in(const Source& source);
  void count_out(const Source& source);

  void set_status(const ServerStatus& status) { status_ = status; }
  void refuse_all(Reason reason) { closed_for_ = reason; }

 private:
  struct PendingJoin {
    Address address;
    Source source;
    Cookie cookie;
    NoiseHandshake handshake;
    std::string reply;
    Time started;
  };
  struct Usage {
    RateLimiter exchanges;
    std::uint32_t joins = 0;
    std::uint32_t connections = 0;
  };

  void drop(Drop why) { ++stats_.dropped[static_cast<std::size_t>(why)]; }
  Cookie cookie_for(const Address& address, const ConnectRequest& request, Time now) const;
  void refuse(const Datagram& cause, const ConnectRequest& request, Reason reason);
  bool may_exchange(const Source& source, Time now);
  void begin_join(const Address& address, const ConnectRequest& request, Time now);
  void end_join(std::map<WireId, PendingJoin>::iterator join);
  void forget_oldest_join();
  Rate total_rate() const;
  Rate source_rate() const;

  KeyPair keys_;
  const ListenerLimits& limits_;
  ListenerStats& stats_;
  SendQueue& send_queue_;
  std::array<std::uint8_t, 16> cookie_secret_{};
  ServerStatus status_;
  std::optional<Reason> closed_for_;

  RateLimiter exchanges_;
  RateLimiter status_answers_;
  std::map<WireId, PendingJoin> joins_;
  std::map<Cookie, WireId> join_of_cookie_;
  std::deque<WireId> joins_by_age_;  ///< May name some that have ended.
  std::unordered_set<WireId> taken_ids_;
  std::map<Source, Usage> usage_;
  Time next_usage_sweep_{};
};

}  // namespace pileup::transport
