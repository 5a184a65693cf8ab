#include "pileup/wire/inputs.h"

#include <gtest/gtest.h>

#include <limits>
#include <random>

#include "pileup/physics/error.h"

namespace pileup::wire {
namespace {

std::vector<Input> random_inputs(std::size_t count, unsigned seed) {
  std::mt19937 random(seed);
  std::uniform_real_distribution<float> unit(-1, 1);
  std::vector<Input> inputs(count);
  for (Input& input : inputs) {
    input = {{unit(random), unit(random), std::abs(unit(random)), random() % 2 == 0},
             static_cast<std::uint32_t>(random()),
             {unit(random), unit(random), unit(random)}};
  }
  return inputs;
}

TEST(Inputs, ArriveNewestFirstWithTheirAck) {
  const std::vector<Input> inputs = random_inputs(40, 1);
  std::string bytes;
  encode_inputs(SnapshotAck{7, 0xF0F0}, 1000, inputs, bytes, kMaxInputMessageBytes);
  InputMessage message;
  ASSERT_TRUE(decode_inputs(bytes, 990, message));
  EXPECT_EQ(message.ack, (SnapshotAck{7, 0xF0F0}));
  EXPECT_EQ(message.newest_tick, 1000U);
  ASSERT_EQ(message.count, inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i)
    EXPECT_EQ(message.inputs[i], pack(inputs[39 - i]));
}

TEST(Inputs, QuantisingTwiceChangesNothing) {
  for (const Input& input : random_inputs(2000, 2)) {
    const Input once = quantised(input);
    ASSERT_EQ(quantised(once), once);
    ASSERT_NEAR(once.controls.steer, input.controls.steer, 0.004F);
    ASSERT_LT(length(once.aim - normalised(input.aim)), 0.001F);
  }
}

TEST(Inputs, BadNumbersAreClampedOrCountAsZero) {
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const float infinity = std::numeric_limits<float>::infinity();
  EXPECT_EQ(quantised({{nan, infinity, -3}, 0, {nan, 1, 0}}), (Input{{0, 1, 0}}));
}

TEST(Inputs, TheOldestAreLeftOutToKeepTheUploadBudget) {
  const std::vector<Input> inputs = random_inputs(100, 3);
  std::string bytes;
  encode_inputs(SnapshotAck{}, 500, inputs, bytes);
  EXPECT_LE(bytes.size(), kInputMessageBytes);
  InputMessage message;
  ASSERT_TRUE(decode_inputs(bytes, 500, message));
  EXPECT_GE(message.count, 1U);
  EXPECT_EQ(message.inputs[0], pack(inputs.back()));

  encode_inputs({}, 500, std::vector<Input>(100), bytes);
  ASSERT_TRUE(decode_inputs(bytes, 500, message));
  EXPECT_EQ(message.count, kMaxInputsPerMessage);
}

TEST(Inputs, TicksWrapSafely) {
  constexpr std::uint64_t kWrap = std::uint64_t{1} << 32;
  for (const auto& [sent, now] : {std::pair{kWrap + 3, kWrap - 2}, {kWrap - 2, kWrap + 3}}) {
    std::string bytes;
    encode_inputs({}, sent, std::vector<Input>(1), bytes);
    InputMessage message;
    ASSERT_TRUE(decode_inputs(bytes, now, message));
    EXPECT_EQ(message.newest_tick, sent);
  }
}

TEST(Inputs, ACutMessageIsRefusedAndALaterKindSkipped) {
  std::string bytes;
  encode_inputs(SnapshotAck{}, 9, random_inputs(3, 4), bytes);
  InputMessage message;
  for (std::size_t size = 1; size < bytes.size(); ++size) {
    EXPECT_THROW(decode_inputs(bytes.substr(0, size), 9, message), InputError) << size;
  }
  EXPECT_FALSE(decode_inputs("\x7a\x01x", 9, message));
  EXPECT_TRUE(decode_inputs(bytes + "\x7a\x01x", 9, message));
}

}  // namespace
}  // namespace pileup::wire
