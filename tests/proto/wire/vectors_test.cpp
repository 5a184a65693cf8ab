// The bytes that docs/protocol.md promises. If one of these fails, the protocol has changed.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include "pileup/base/files.h"
#include "pileup/testing/files.h"
#include "pileup/wire/messages.h"
#include "pileup/wire/snapshot_encoder.h"

namespace pileup::wire {
namespace {

const std::string& protocol_page() {
  static const std::string page = read_file(testing::source_dir() / "docs/protocol.md", 1 << 20);
  return page;
}

void expect_documented(std::string_view name, std::string_view bytes) {
  std::string line = fmt::format("\n    {:7}", name);
  for (const char byte : bytes) line += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  EXPECT_NE(protocol_page().find(line + "\n"), std::string::npos) << line;
}

TEST(Vectors, ReliableMessages) {
  expect_documented("hello", encode(Hello{1, 1, 3, 1, "Ann"}));
  std::string events;
  append(Joined{7}, events);
  append(ChatLine{0, "", "hi"}, events);
  expect_documented("joined", events);
}

TEST(Vectors, Inputs) {
  const std::array<Input, 2> inputs{Input{{1}}, Input{{1, -64.0F / 127}, kButtonFire}};
  std::string bytes;
  encode_inputs(SnapshotAck{5, ~2U}, 100, inputs, bytes);
  expect_documented("inputs", bytes);
}

TEST(Vectors, Snapshots) {
  SnapshotEncoder encoder(60);
  SnapshotBuffer buffer;
  const CarTraits near_traits{{4, 1}, 7}, far_traits{{9, 2}};
  PackedCar near{{{2000, 100, -4000}, {0, 0, 640}, {512, 0, 0}}, {7}};
  CarEntry near_entry{1, 0, true, false, &near, &near_traits};
  SnapshotPlan plan{{1, 600, 3}};
  plan.near_cars = {&near_entry, 1};
  expect_documented("fresh", encoder.encode(plan, buffer));

  encoder.acknowledge({0, 0});
  near = {{{2002, 100, -3799}, {8, 0, 644}, {517, 0, 0}}, {7, -3}};
  const PackedCar far{{{16'000, 96, 8000}, {-320, 0, 0}, {}}};
  CarEntry far_entry{2, 0, false, false, &far, &far_traits};
  plan.header = {1, 603, 3, InputAck{605, 20}};
  plan.far_cars = {&far_entry, 1};
  expect_documented("based", encoder.encode(plan, buffer));
}

TEST(Vectors, ACarsNumbersAreListedInTheirOrder) {
  std::size_t place = protocol_page().find("`CarSpec.numbers`");
  for (const CarNumber& number : car_numbers()) {
    place = protocol_page().find(fmt::format("`{}`", number.key), place);
    ASSERT_NE(place, std::string::npos) << number.key;
  }
}

}  // namespace
}  // namespace pileup::wire
