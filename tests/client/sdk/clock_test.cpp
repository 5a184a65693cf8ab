#include "clock.h"

#include <gtest/gtest.h>

#include <deque>
#include <random>

#include "input_stream.h"

namespace pileup::sdk {
namespace {

TEST(OffsetWindow, IgnoresABurstOfWildSamplesButFollowsALastingShift) {
  OffsetWindow window;
  window.add(0, 10);
  window.add(0.05, 10.02);
  for (int i = 0; i < 40; ++i) window.add(3, 7 + i * 0.05);
  window.add(3.05, 10.01);
  EXPECT_EQ(window.lowest(), 10);
  EXPECT_EQ(window.highest(), 10.02);

  for (int i = 0; i < 6; ++i) window.add(4 + i * 0.05, 7);
  EXPECT_EQ(window.lowest(), 7);
  EXPECT_EQ(window.highest(), 7);
}

TEST(SteeredClock, SlowsDownRatherThanGoBackAndStopsAtItsLimit) {
  SteeredClock clock;
  double time = clock.advance(0, 100, 200);
  for (int frame = 1; frame <= 200; ++frame) {
    const double before =
        std::exchange(time, clock.advance(frame * 0.01, 99.7 + frame * 0.01, 200));
    ASSERT_GT(time - before, 0.0049);
  }
  EXPECT_NEAR(time, 101.7, 0.01);
  EXPECT_EQ(clock.advance(10, 110, 102), 102);
  EXPECT_EQ(clock.advance(11, 111, 102), 102);
}

/// Both of a client's clocks, against the timing of a server 50 to 60 ms away each way.
class ClocksOverHours : public ::testing::TestWithParam<double> {
 protected:
  static constexpr double kTickS = 1.0 / 60;
  /// The tick's low 32 bits, which are all that an input carries, wrap in the first hour.
  static constexpr std::uint64_t kFirstTick = (std::uint64_t{1} << 32) - 1000;

  template <class Content>
  struct InFlight {
    double arrival;
    Content content;
  };

  double arrival(double sent) { return sent + 0.05 + static_cast<double>(random() % 100) * 1e-4; }

  void server_tick(std::uint64_t tick, double time) {
    for (; !up.empty() && up.front().arrival <= time; up.pop_front()) {
      ASSERT_TRUE(wire::decode_inputs(up.front().content, tick, received));
      const double ticks_ahead =
          static_cast<double>(static_cast<std::int64_t>(received.newest_tick - tick));
      const double lead_s = time + ticks_ahead * kTickS - up.front().arrival;
      ack = {received.newest_tick, static_cast<std::int32_t>(std::lround(lead_s * 1000))};
    }
    if (!ack || ack->tick < tick) ++starved_ticks;
    if (tick % 3 == 0) down.push_back({arrival(time), {.tick = tick, .input = ack}});
  }

  /// Returns the server time that is drawn.
  double client_frame(double time) {
    const double now = time * GetParam();
    for (; !down.empty() && down.front().arrival <= time; down.pop_front()) {
      const wire::SnapshotHeader& header = down.front().content;
      playout.arrived(now, static_cast<double>(header.tick) * kTickS, 3 * kTickS);
      inputs.note_snapshot(now, header, 0);
    }
    inputs.advance(now, {});
    if (inputs.encode(now, std::nullopt, message)) up.push_back({arrival(time), message});
    return playout.started() ? playout.advance(now) : 0;
  }

  std::minstd_rand random{1};
  InterpolationClock playout;
  InputStream inputs{60, 20, 0.1};
  std::deque<InFlight<std::string>> up;
  std::deque<InFlight<wire::SnapshotHeader>> down;
  std::string message;
  wire::InputMessage received;
  std::optional<wire::InputAck> ack;
  int starved_ticks = 0;
};

TEST_P(ClocksOverHours, KeepTheirDistanceFromTheServerThroughEightHoursOfSkew) {
  constexpr std::uint64_t kWarmUpTicks = 300, kTicks = std::uint64_t{8} * 3600 * 60;
  double least_behind = 1, most_behind = 0, most_ahead = 0;
  for (std::uint64_t step = 0; step < kTicks; ++step) {
    const double time = static_cast<double>(step) * kTickS;
    server_tick(kFirstTick + step, time);
    const double drawn = client_frame(time);
    if (step < kWarmUpTicks) {
      starved_ticks = 0;
      continue;
    }
    const double server_time = static_cast<double>(kFirstTick + step) * kTickS;
    least_behind = std::min(least_behind, server_time - drawn);
    most_behind = std::max(most_behind, server_time - drawn);
    most_ahead = std::max(most_ahead, inputs.time() - server_time);
  }
  EXPECT_GT(least_behind, 0.11);
  EXPECT_LT(most_behind, 0.13);
  EXPECT_LT(most_ahead, 0.13);
  EXPECT_LT(starved_ticks, static_cast<int>(kTicks / 1000));
}

INSTANTIATE_TEST_SUITE_P(FastAndSlow, ClocksOverHours, ::testing::Values(1.0002, 0.9998));

}  // namespace
}  // namespace pileup::sdk
