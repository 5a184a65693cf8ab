#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "mock_http.h"
#include "pileup/admin/agones.h"
#include "pileup/admin/webhook.h"
#include "pileup/physics/error.h"

namespace pileup::admin {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Not;

class AgonesTest : public ::testing::Test {
 protected:
  bool update_after(int seconds) {
    return agones.update(report, now += std::chrono::seconds(seconds));
  }

  testing::MockHttp sidecar;
  Agones agones{{sidecar.port(), std::chrono::seconds(60)}};
  AgonesReport report{.capacity = 8, .labels = {{"level", "São Paulo!"}}};
  Agones::TimePoint now{};
};

TEST_F(AgonesTest, GoesFromReadyToAllocatedToShutdown) {
  EXPECT_TRUE(update_after(1));
  EXPECT_THAT(
      sidecar.take(),
      ElementsAre("POST /health {}",
                  R"(PATCH /v1beta1/counters/players {"capacity":"8","count":"0"})",
                  R"(PUT /metadata/label {"key":"level","value":"S-o-Paulo"})", "POST /ready {}"));
  EXPECT_TRUE(update_after(3600)) << "one that was never allocated waits";
  EXPECT_THAT(sidecar.take(), ElementsAre("POST /health {}"));

  report.ever_joined = true;
  report.players = 9;
  EXPECT_TRUE(update_after(0));
  EXPECT_THAT(sidecar.take(),
              ElementsAre(R"(PATCH /v1beta1/counters/players {"capacity":"9","count":"9"})",
                          "POST /allocate {}"));
  EXPECT_TRUE(update_after(3600));

  report.players = 0;
  EXPECT_TRUE(update_after(1));
  EXPECT_TRUE(update_after(59));
  EXPECT_FALSE(update_after(1));
  agones.shut_down();
  EXPECT_EQ(sidecar.take().back(), "POST /shutdown {}");
}

TEST_F(AgonesTest, CatchesUpASidecarThatStartsLate) {
  sidecar.failures = 1000;
  report.ever_joined = true;
  for (int second = 0; second < 3; ++second) EXPECT_TRUE(update_after(100));
  sidecar.failures = 0;
  update_after(1);
  const std::vector<std::string> calls = sidecar.take();
  ASSERT_EQ(calls.size(), 5U);
  EXPECT_EQ(calls[3], "POST /ready {}");
  EXPECT_EQ(calls[4], "POST /allocate {}");
}

TEST_F(AgonesTest, AStuckTickSendsNoHealth) {
  report.healthy = false;
  update_after(1);
  EXPECT_THAT(sidecar.take(),
              ::testing::AllOf(Not(Contains("POST /health {}")), Not(Contains("POST /ready {}"))));
}

TEST_F(AgonesTest, AnAllocationThatNobodyTakesUpEndsToo) {
  sidecar.answer_with(R"({"status":{"state":"Allocated"}})");
  EXPECT_TRUE(update_after(1));
  EXPECT_THAT(sidecar.take(), Not(Contains("POST /ready {}")));
  EXPECT_FALSE(update_after(60));
}

TEST_F(AgonesTest, ClearsArrivingAfterEachWindowAndWaitsForThoseOnTheirWay) {
  const auto arriving = [&](const std::string& count) {
    sidecar.answer_with(R"({"status":{"state":"Allocated","counters":{"arriving":{"count":")" +
                        count + "\"}}}}");
  };
  const std::string cleared = R"(PATCH /v1beta1/counters/arriving {"count":"0"})";
  arriving("0");
  update_after(1);
  update_after(59);
  arriving("3");
  EXPECT_TRUE(update_after(1));
  update_after(9);
  EXPECT_THAT(sidecar.take(), Not(Contains(cleared)));
  update_after(1);
  EXPECT_THAT(sidecar.take(), Contains(cleared));
  arriving("0");
  EXPECT_TRUE(update_after(1));
  EXPECT_FALSE(update_after(60));
}

TEST(Labels, AreValidInKubernetes) {
  EXPECT_EQ(label_value("1.0.0"), "1.0.0");
  EXPECT_EQ(label_value("__<b>x</b>"), "b-x-b");
  EXPECT_EQ(label_value("❤"), "");
  EXPECT_EQ(label_value(std::string(62, 'a') + " b"), std::string(62, 'a'));
}

std::vector<std::string> next_posts(testing::MockHttp& receiver) {
  std::vector<std::string> posts;
  for (int tries = 0; tries < 10'000 && (posts = receiver.take()).empty(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return posts;
}

TEST(WebhookTest, PostsAResultOnceTheReceiverRecovers) {
  testing::MockHttp receiver;
  receiver.failures = 2;
  Webhook webhook({receiver.url() + "/hook?a=b%20c", "sesame", 5, std::chrono::milliseconds(1)});
  webhook.post({{"spa", "race", 3, 100, {{{.name = "ann"}, "k1", {.place = 1}}}}, 7}, "Friday",
               "ab");

  const std::vector<std::string> posts = next_posts(receiver);
  ASSERT_THAT(posts, ElementsAre(::testing::StartsWith("POST /hook?a=b%20c {")));
  const auto body = nlohmann::json::parse(posts[0].substr(posts[0].find('{')));
  EXPECT_EQ(body["server"]["name"], "Friday");
  EXPECT_EQ(body["result"]["standings"][0]["name"], "ann");
  EXPECT_EQ(receiver.header("authorization"), "Bearer sesame");
}

TEST(WebhookTest, WaitsAsLongAsRetryAfterAsksButNotForEver) {
  using std::chrono::milliseconds;
  const std::pair<const char*, milliseconds> cases[] = {
      {"1", milliseconds(1000)}, {"Fri, 31 Dec 2100 23:59:59 GMT", milliseconds(1200)}};
  for (const auto& [asked, least] : cases) {
    testing::MockHttp receiver;
    receiver.answer_once({429, {{"Retry-After", asked}}});
    const auto start = std::chrono::steady_clock::now();
    Webhook webhook({receiver.url(), "", 2, milliseconds(1), milliseconds(1200)});
    webhook.post({}, "", "");
    EXPECT_EQ(next_posts(receiver).size(), 1U) << asked;
    EXPECT_GE(std::chrono::steady_clock::now() - start, least) << asked;
  }
}

TEST(WebhookTest, FollowsARedirectWithItsBodyAndKeepsTheTokenFromOtherHosts) {
  for (const int status : {301, 302, 307, 308}) {
    testing::MockHttp first, second(transport::Address::v4(127, 0, 0, 2));
    Webhook webhook({first.url() + "/old", "sesame"});
    first.answer_once({status, {{"Location", "/new"}}});
    webhook.post({}, "Friday", "");
    EXPECT_THAT(next_posts(first), ElementsAre(::testing::ContainsRegex("^POST /new .*Friday")));
    EXPECT_EQ(first.header("authorization"), "Bearer sesame");

    first.answer_once({status, {{"Location", second.url() + "/far"}}});
    webhook.post({}, "Friday", "");
    EXPECT_THAT(next_posts(second), ElementsAre(::testing::ContainsRegex("^POST /far .*Friday")));
    EXPECT_EQ(second.header("authorization"), "");
  }
}

TEST(WebhookTest, ReachesAnIpv6Literal) {
  std::optional<testing::MockHttp> receiver;
  try {
    receiver.emplace(transport::parse_address("::1", 0));
  } catch (const std::runtime_error& error) {
    GTEST_SKIP() << "this system has no IPv6 loopback: " << error.what();
  }
  Webhook webhook({receiver->url() + "/hook"});
  webhook.post({}, "", "");
  EXPECT_EQ(next_posts(*receiver).size(), 1U);
  EXPECT_EQ("http://" + receiver->header("host"), receiver->url());
}

TEST(WebhookTest, DoesNotHoldUpAStop) {
  testing::MockHttp receiver;
  receiver.failures = 1000;
  Webhook({receiver.url(), "", 5, std::chrono::hours(1)}).post({}, "", "");
  EXPECT_THAT(receiver.take(), IsEmpty());
  EXPECT_GE(receiver.failures, 998);
}

TEST(WebhookTest, RefusesABadUrlWithoutQuotingIt) {
  for (const char* url : {"ftp://localhost/sesame", "localhost/sesame", "http://",
                          "http://a:sesame@localhost/", "http://localhost:99999999999/sesame"}) {
    EXPECT_THAT([&] { Webhook({url}).post({}, "", ""); },
                ::testing::ThrowsMessage<InputError>(Not(::testing::HasSubstr("sesame"))))
        << url;
  }
}

}  // namespace
}  // namespace pileup::admin
