#pragma once

#include "pileup/transport/listener.h"
#include "token_bucket.h"

namespace pileup::transport {

/// Holds one client to its rates. Only authentic datagrams count, so no one can spend another's.
class ClientMeter {
 public:
  enum class RateVerdict : std::uint8_t { kPass, kDrop, kEnd };

  RateVerdict count_datagram(std::size_t size, const ListenerLimits& limits, Time now) {
    if (datagrams_.take(with_burst(limits.datagrams_per_s), now) &&
        bytes_.take(with_burst(limits.bytes_per_s), now, static_cast<double>(size)))
      return RateVerdict::kPass;
    return patience_.take(kPatience, now) ? RateVerdict::kDrop : RateVerdict::kEnd;
  }

  /// A reliable message cannot be dropped, so one too many ends the connection.
  bool count_message(const ListenerLimits& limits, Time now) {
    return messages_.take(with_burst(limits.messages_per_s), now);
  }

 private:
  static constexpr Rate kPatience{.per_s = 50, .burst = 500};
  static Rate with_burst(double per_s) { return {per_s, 2 * per_s}; }

  TokenBucket datagrams_;
  TokenBucket bytes_;
  TokenBucket messages_;
  TokenBucket patience_;
};

}  // namespace pileup::transport
