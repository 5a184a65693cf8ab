#include "pileup/bots/report.h"

#include <gmock/gmock.h>

#include "pileup/bots/credentials.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup::bots {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

TEST(Distribution, GivesPercentilesWithinOnePercent) {
  Distribution low, all;
  EXPECT_EQ(all.percentile(0.5), 0);
  for (int i = 1; i <= 1000; ++i) (i <= 300 ? low : all).add(i);
  all.add(low);
  EXPECT_NEAR(all.percentile(0.5), 500, 5);
  EXPECT_NEAR(all.percentile(0.99), 990, 10);
}

TEST(Report, GivesRatesForEachBot) {
  Report report;
  report.measured = {.seconds = 10,
                     .bot_seconds = 40,
                     .driving_seconds = 30,
                     .metres = 600,
                     .bytes_down = 500'000,
                     .bytes_up = 100'000,
                     .snapshots = 800,
                     .snapshot_bytes = 400'000,
                     .car_updates = 50'000};
  const std::string json = report_json(report);
  for (const char* figure :
       {R"("mean_speed":20.0)", R"("snapshot_hz":20.0)", R"("kbit_down":100.0)",
        R"("kbit_up":20.0)", R"("bits_per_car":64.0)"}) {
    EXPECT_THAT(json, HasSubstr(figure));
  }
}

TEST(Report, WarnsWhenTheBotsAreTheBottleneck) {
  Report report;
  report.measured = {.seconds = 10, .cpu_seconds = 5, .turns = 990, .skipped_turns = 10};
  EXPECT_EQ(bottleneck_warning(report), "");
  report.measured.skipped_turns = 330;
  EXPECT_THAT(bottleneck_warning(report), HasSubstr("missed 25%"));
  EXPECT_THAT(report_html(report), HasSubstr("bottleneck"));
}

TEST(Report, AServersWordsStayTextInThePage) {
  Report report{.server_name = "<script>alert(1)</script>"};
  report.connections.reasons["<img src=x>"] = 1;
  report.timeline = {{1, {}}, {2, {.bytes_down = 1}}};
  const std::string html = report_html(report);
  EXPECT_THAT(html, Not(HasSubstr("<script")));
  EXPECT_THAT(html, Not(HasSubstr("<img")));
  EXPECT_THAT(html, HasSubstr("alert(1)"));
  EXPECT_THAT(html, HasSubstr("<polyline"));
  EXPECT_THAT(html, Not(HasSubstr("nan")));
}

TEST(Report, EveryFormOpensWithTheVerdict) {
  Report report{.count = 4, .connections = {.joined = 4}, .tick_rate = 50, .snapshot_rate = 20};
  report.measured = {.seconds = 10, .bot_seconds = 40, .snapshots = 800};
  EXPECT_THAT(report_text(report), ::testing::StartsWith("The server kept up with 4 bots.\n"));
  EXPECT_THAT(report_text(report), HasSubstr("budget of 20.00 ms"));
  EXPECT_THAT(report_json(report), ::testing::StartsWith(R"({"kept_up":true,"verdict":"The)"));

  // Each cause is worse than the one before, and so takes its place.
  report.measured.snapshots = 400;
  EXPECT_THAT(verdict_of(report).text, HasSubstr("10.0 snapshots came a second, and not 20"));
  report.late_ticks = 3;
  EXPECT_THAT(verdict_of(report).text, HasSubstr("3 ticks began over 20.0 ms late"));
  report.connections.dropped = report.connections.reasons["kicked"] = 1;
  EXPECT_THAT(verdict_of(report).text, HasSubstr("1 bot dropped and 0 could not join (kicked)"));
  report.longest_silence_s = 4;
  EXPECT_THAT(report_html(report),
              HasSubstr("</h1>\n<p class=\"verdict\">The server did not keep up: it went silent"));
  EXPECT_THAT(report_json(report), ::testing::StartsWith(R"({"kept_up":false,)"));
}

TEST(Report, APlotBreaksWhereNothingWasHeard) {
  const auto lines = [](const std::vector<TimelinePoint>& timeline) {
    const std::string html = report_html({.timeline = timeline});
    const std::string first_plot = html.substr(0, html.find("</svg>"));
    int count = 0;
    for (std::size_t at = 0; (at = first_plot.find("<polyline", at + 1)) != first_plot.npos;)
      ++count;
    return count;
  };
  const Measurements heard{.bytes_down = 1};
  EXPECT_EQ(lines({{1, heard}, {2, heard}, {3, heard}}), 1);
  EXPECT_EQ(lines({{1, heard}, {2, {}}, {3, heard}}), 2);
}

TEST(Credentials, ABadTicketIsNamedByItsLine) {
  const testing::TempDir folder;
  const auto file = folder.write("tickets", "# comment\n\nnonsense\n");
  EXPECT_THAT([&] { return Credentials(folder.path(), file); },
              ::testing::ThrowsMessage<InputError>(HasSubstr("tickets:3:")));
}

}  // namespace
}  // namespace pileup::bots
