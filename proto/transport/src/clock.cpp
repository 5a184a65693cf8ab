#include "pileup/transport/clock.h"

namespace pileup::transport {

const Clock& real_clock() {
  struct RealClock final : Clock {
    Time now() const override { return std::chrono::steady_clock::now().time_since_epoch(); }
  };
  static const RealClock clock;
  return clock;
}

}  // namespace pileup::transport
