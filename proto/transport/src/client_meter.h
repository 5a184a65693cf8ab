#pragma once

#include "pileup/base/rate_limiter.h"
#include "pileup/transport/listener.h"

namespace pileup::transport {

/// Holds one client to its rates. Only authentic datagrams count, so no one can spend another's.
class ClientMeter {
 public:
  enum class RateVerdict : std::uint8_t { kPass, kDrop, kEnd };

  RateVerdict count_datagram(std::size_t size, const ListenerLimits& limits, Time now) {
    if (datagrams_.take(with_burst(limits.datagrams_per_s), now.count()) &&
        bytes_.take(with_burst(limits.bytes_per_s), now.count(), static_cast<std::int64_t>(size)))
      return RateVerdict::kPass;
    return patience_.take(kPatience, now.count()) ? RateVerdict::kDrop : RateVerdict::kEnd;
  }

  /// A reliable message cannot be dropped, so one too many ends the connection.
  bool count_message(const ListenerLimits& limits, Time now) {
    return messages_.take(with_burst(limits.messages_per_s), now.count());
  }

 private:
  static constexpr Rate kPatience = Rate::per_second(50, 500);
  static Rate with_burst(double per_s) { return Rate::per_second(per_s, 2 * per_s); }

  RateLimiter datagrams_;
  RateLimiter bytes_;
  RateLimiter messages_;
  RateLimiter patience_;
};

}  // namespace pileup::transport
