#include <algorithm>

#include "pileup/physics/error.h"
#include "rig.h"

namespace pileup::transport {
namespace {

struct Crossing {
  int number = 0;  ///< Also the millisecond at which it was sent.
  int delay_ms = 0;
  bool operator==(const Crossing&) const = default;
};

/// Sends 125 bytes every millisecond for 10 s.
std::vector<Crossing> cross(const LinkConditions& conditions, std::uint64_t seed = 1) {
  SimulatedNetwork network;
  const auto sender = network.open();
  BadLink link(network.open(), network.clock(), conditions, seed);
  std::vector<Crossing> arrived;
  for (int now = 0; now < 11'000; ++now, network.advance(1ms)) {
    Datagram datagram{.peer = link.local_address(), .size = 125};
    ByteWriter(datagram.data).number(static_cast<std::uint64_t>(now), 4);
    if (now < 10'000) sender->send({&datagram, 1});
    while (link.receive({&datagram, 1}) == 1) {
      const int number = ByteReader(datagram.bytes()).number<int>(4);
      arrived.push_back({number, now - number});
    }
  }
  return arrived;
}

TEST(BadLink, DelaysByHalfTheRoundTripInOrder) {
  const auto arrived = cross({.latency_ms = 150, .jitter_ms = 30});
  ASSERT_EQ(arrived.size(), 10'000U);
  EXPECT_TRUE(std::ranges::is_sorted(arrived, {}, &Crossing::number));
  const auto [least, most] = std::ranges::minmax(arrived, {}, &Crossing::delay_ms);
  EXPECT_GE(least.delay_ms, 60);
  EXPECT_LT(least.delay_ms, 80);
  EXPECT_EQ(most.delay_ms, 90);
}

TEST(BadLink, LosesInBurstsAndRepeatsWithItsSeed) {
  const LinkConditions conditions{.loss_percent = 20, .loss_burst = 4};
  const auto arrived = cross(conditions);
  double bursts = 0;
  for (std::size_t i = 1; i < arrived.size(); ++i)
    bursts += arrived[i].number > arrived[i - 1].number + 1 ? 1 : 0;
  const double lost = 10'000 - static_cast<double>(arrived.size());
  EXPECT_NEAR(lost, 2000, 300);
  EXPECT_NEAR(lost / bursts, 4, 0.5);
  EXPECT_TRUE(cross(conditions) == arrived);
  EXPECT_FALSE(cross(conditions, 2) == arrived);
}

TEST(BadLink, DuplicatesReordersAndCapsTheRate) {
  EXPECT_NEAR(static_cast<double>(cross({.duplicate_percent = 10}).size()), 11'000, 100);
  EXPECT_FALSE(std::ranges::is_sorted(cross({.reorder_percent = 1}), {}, &Crossing::number));
  const auto capped = cross({.rate_kbit = 100});
  EXPECT_NEAR(static_cast<double>(capped.size()), 1025, 3);
  EXPECT_NEAR(capped.back().delay_ms, 255, 10);
  EXPECT_THROW(validate(LinkConditions{.loss_percent = 101}), InputError);
}

}  // namespace
}  // namespace pileup::transport
