#include "pileup/replication/input_buffer.h"

#include <gtest/gtest.h>

namespace pileup::replication {
namespace {

wire::PackedInput steering(int steer, std::uint32_t buttons = 0) {
  return {127, static_cast<std::int8_t>(steer), 0, false, buttons};
}

/// `steers` is oldest first.
wire::InputMessage inputs_to(std::uint64_t newest_tick, std::initializer_list<int> steers,
                             std::uint32_t buttons = 0) {
  wire::InputMessage message{{}, newest_tick, steers.size(), {}};
  std::size_t place = steers.size();
  for (const int steer : steers) message.inputs[--place] = steering(steer, buttons);
  return message;
}

TEST(InputBuffer, EachTickGetsItsOwnInputAcrossTheWrapOfTheWiresTick) {
  InputBuffer window(60);
  const std::uint64_t first = (std::uint64_t{1} << 32) - 2;
  window.receive(inputs_to(first + 3, {3, 4}), first);
  window.receive(inputs_to(first + 2, {1, 2, 3}), first);
  for (int i = 0; i < 4; ++i) EXPECT_EQ(window.take(first + i), steering(i + 1));
}

TEST(InputBuffer, TheFirstWordOnATickStands) {
  InputBuffer window(60);
  window.receive(inputs_to(10, {1}), 9);
  window.receive(inputs_to(10, {2}), 10);
  EXPECT_EQ(window.take(10), steering(1));
  window.receive(inputs_to(10, {3}, kButtonFire), 11);
  EXPECT_EQ(window.take(11), steering(1));
}

TEST(InputBuffer, TheLastInputIsHeldBrieflyAndThenTheCarBrakes) {
  InputBuffer window(60);
  EXPECT_EQ(window.take(1), InputBuffer::kBraking);
  window.receive(inputs_to(2, {5}), 2);
  for (std::uint64_t tick = 2; tick <= 17; ++tick) EXPECT_EQ(window.take(tick), steering(5));
  for (std::uint64_t tick = 18; tick < 600; ++tick) {
    ASSERT_EQ(window.take(tick), InputBuffer::kBraking);
  }
}

TEST(InputBuffer, ALateInputStandsInAndItsPressCountsOnce) {
  InputBuffer window(60);
  wire::InputMessage late = inputs_to(99, {1, 2});
  late.inputs[1].buttons = kButtonReset;
  for (std::uint64_t tick = 100; tick < 103; ++tick) {
    window.receive(late, tick);
    EXPECT_EQ(window.take(tick), steering(2, tick == 100 ? kButtonReset : 0));
  }
}

TEST(InputBuffer, InputsFarFromNowAreIgnored) {
  InputBuffer window(60);
  window.receive(inputs_to(1000 + InputBuffer::kTicks, {1}), 1000);
  window.receive(inputs_to(5, {1}), 1000);
  for (std::uint64_t tick = 1000; tick < 1300; ++tick) {
    ASSERT_EQ(window.take(tick), InputBuffer::kBraking);
  }
}

}  // namespace
}  // namespace pileup::replication
