#include "pileup/base/text.h"

#include <gtest/gtest.h>

#include <vector>

namespace pileup {

TEST(Text, AcceptsAnyScript) { EXPECT_TRUE(is_plain_text("Zoë 車 🚗 <b>")); }

TEST(Text, RefusesControlsAndBrokenUtf8) {
  for (const char* bad : {"a\nb", "\x1b[2J", "\x7f", "\xc2\x9b", "\xc0\xaf", "\xed\xa0\x80",
                          "\xe2\x82", "\xf4\x90\x80\x80", "\xe2\x80\xa8"}) {
    EXPECT_FALSE(is_plain_text(bad)) << plain_text(bad);
    EXPECT_TRUE(is_plain_text(plain_text(bad)));
  }
}

TEST(Text, CutsBetweenCharacters) { EXPECT_EQ(plain_text("a\t車車", 6), "a?車"); }

TEST(Text, FindsTheNearestName) {
  const std::vector<std::string> names{"mass", "position", "rotation"};
  EXPECT_EQ(nearest_name("plain", std::array<std::string, 1>{"plane"}), "plane");
  EXPECT_EQ(nearest_name("Positon", names), "position");
  EXPECT_EQ(nearest_name("x", {}), "");
  EXPECT_EQ(nearest_name("msas", names), "mass");
  EXPECT_EQ(nearest_name("rot", names), "rotation");
  EXPECT_EQ(nearest_name("colour", names), "") << "a name that is not close is no help";
}

}  // namespace pileup
