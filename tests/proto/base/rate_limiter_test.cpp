#include "pileup/base/rate_limiter.h"

#include <gtest/gtest.h>

namespace pileup {

TEST(RateLimiter, AllowsABurstAndThenOneAnInterval) {
  constexpr Rate kRate{.interval = 10, .burst = 3};
  RateLimiter limiter;
  for (int i = 0; i < 3; ++i) EXPECT_TRUE(limiter.take(kRate, 1000));
  EXPECT_FALSE(limiter.take(kRate, 1009));
  EXPECT_TRUE(limiter.take(kRate, 1010));
  EXPECT_FALSE(limiter.take(kRate, 9000, 4)) << "waiting saves up no more than the burst";
}

TEST(RateLimiter, PaysOffADebtFirst) {
  constexpr Rate kRate = Rate::per_second(2, 1);
  RateLimiter limiter;
  limiter.spend(kRate, 0, 3);
  EXPECT_FALSE(limiter.has(kRate, 1'499'999'999));
  EXPECT_TRUE(limiter.has(kRate, 1'500'000'000));
}

}  // namespace pileup
