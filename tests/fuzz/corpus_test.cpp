// Replays each fuzz target's seeds and stored corpus, and a few seeded changes of them.
#include <gtest/gtest.h>

#include <random>

#include "pileup/base/files.h"
#include "pileup/base/log.h"
#include "pileup/fuzz/targets.h"
#include "pileup/testing/files.h"

namespace pileup::fuzz {

void PrintTo(const Target& target, std::ostream* out) { *out << target.name; }

namespace {

class Corpus : public ::testing::TestWithParam<Target> {
  void SetUp() override { log::to_standard_error(log::Level::kError); }
};

TEST_P(Corpus, SeedsAreAcceptedAndSurviveChanges) {
  const std::vector<std::string> seeds = GetParam().seeds();
  ASSERT_FALSE(seeds.empty());
  for (const std::string& seed : seeds) EXPECT_NO_THROW(GetParam().run(seed));

  std::mt19937 random(8);
  for (int round = 0; round < 30; ++round) {
    std::string input = seeds[random() % seeds.size()];
    input[random() % input.size()] ^= static_cast<char>(1 << random() % 7);
    if (round % 4 == 0) input.resize(random() % input.size());
    EXPECT_NO_THROW(accepts(GetParam(), input)) << "round " << round;
  }
}

TEST_P(Corpus, StoredInputsAreAcceptedOrRefused) {
  const auto folder = testing::source_dir() / "tests/fuzz/corpus" / GetParam().name;
  for (const auto& entry : std::filesystem::directory_iterator(folder))
    EXPECT_NO_THROW(accepts(GetParam(), read_file(entry.path(), 1 << 20))) << entry.path();
}

INSTANTIATE_TEST_SUITE_P(Fuzz, Corpus, ::testing::ValuesIn(targets()),
                         ::testing::PrintToStringParamName());

}  // namespace
}  // namespace pileup::fuzz
