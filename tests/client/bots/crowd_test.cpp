#include "pileup/bots/crowd.h"

#include <gtest/gtest.h>

namespace pileup::bots {

TEST(Crowd, ShowsTheClosestOthersWhereTheyAreNow) {
  std::array<int, 100> drivers{};
  std::vector<Crowd::Member> members;
  members.reserve(drivers.size());
  for (int i = 0; i < 100; ++i)
    members.push_back({{{i * 3.0 - 150, 0, i * 4.0 - 200}, {0, 10, 0}}, 7, &drivers[i]});
  Crowd::Member self = members[50];
  self.time = 7.5;
  Crowd crowd;
  crowd.replace(members);

  std::vector<CarMotion> found;
  for (const auto& [radius, count] : {std::pair{4.0F, 0U}, {11, 4}, {200, 16}}) {
    crowd.near(self, radius, found);
    EXPECT_EQ(found.size(), count);
  }
  for (const CarMotion& other : found) {
    EXPECT_EQ(other.position.y, 5);
    EXPECT_LE(std::abs(other.position.x), 24);
  }
}

}  // namespace pileup::bots
