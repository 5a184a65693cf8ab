#include "pileup/replication/change_log.h"

#include <gtest/gtest.h>

namespace pileup::replication {
namespace {

class ChangeLogTest : public ::testing::Test {
 protected:
  std::string read_all(ChangeLog::Cursor& cursor) {
    std::string out;
    while (log_.has_unread(cursor)) log_.read_one(cursor, out);
    return out;
  }

  int described_ = 0;
  ChangeLog log_{[this](const ChangeLog::Key& key, std::string& out) {
    ++described_;
    out += std::to_string(key.id);
  }};
};

TEST_F(ChangeLogTest, ASlowReaderGetsOnlyFinalStatesAndEachIsDescribedOnce) {
  ChangeLog::Cursor slow = log_.new_cursor(), other = slow;
  for (int i = 0; i < 1000; ++i) log_.touch({0, static_cast<std::uint64_t>(i % 3)});
  EXPECT_EQ(read_all(slow), "120");
  EXPECT_EQ(read_all(other), "120");
  EXPECT_EQ(described_, 3);
  log_.set({0, 2}) += "two";
  EXPECT_EQ(read_all(slow), "two");
}

TEST_F(ChangeLogTest, AnEndedFactReachesPresentReadersOnlyAndIsThenFreed) {
  ChangeLog::Cursor present = log_.new_cursor();
  log_.touch({0, 1});
  log_.touch({0, 2});
  EXPECT_EQ(read_all(present), "12");
  log_.end({0, 1}) += "bye";
  ChangeLog::Cursor late = log_.new_cursor();
  log_.forget(present.passed());
  EXPECT_EQ(read_all(late), "2");
  EXPECT_EQ(read_all(present), "bye");
  log_.forget(present.passed());
  EXPECT_EQ(log_.size(), 1U);
  EXPECT_FALSE(log_.left_behind(present) || log_.left_behind(log_.new_cursor()));
}

TEST_F(ChangeLogTest, AReaderThatNeverReadsCannotMakeItGrowWithoutEnd) {
  const ChangeLog::Cursor stuck = log_.new_cursor();
  for (std::uint64_t id = 0; id < ChangeLog::kMostEnded + 10; ++id) log_.end({0, id});
  log_.forget(stuck.passed());
  EXPECT_EQ(log_.size(), ChangeLog::kMostEnded);
  EXPECT_TRUE(log_.left_behind(stuck));
}

}  // namespace
}  // namespace pileup::replication
