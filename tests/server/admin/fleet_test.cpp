#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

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

TEST(Labels, AreValidInKubernetes) {
  EXPECT_EQ(label_value("1.0.0"), "1.0.0");
  EXPECT_EQ(label_value("__<b>x</b>"), "b-x-b");
  EXPECT_EQ(label_value("❤"), "");
  EXPECT_EQ(label_value(std::string(62, 'a') + " b"), std::string(62, 'a'));
}

TEST(WebhookTest, PostsAResultOnceTheReceiverRecovers) {
  testing::MockHttp receiver;
  receiver.failures = 2;
  Webhook webhook({receiver.url() + "/hook?a=b%20c", "sesame", 5, std::chrono::milliseconds(1)});
  webhook.post({{"spa", "race", 3, 100, {{{.name = "ann"}, "k1", {.place = 1}}}}, 7}, "Friday",
               "ab");

  std::vector<std::string> posts;
  for (int tries = 0; tries < 5000 && (posts = receiver.take()).empty(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  ASSERT_THAT(posts, ElementsAre(::testing::StartsWith("POST /hook?a=b%20c {")));
  const auto body = nlohmann::json::parse(posts[0].substr(posts[0].find('{')));
  EXPECT_EQ(body["server"]["name"], "Friday");
  EXPECT_EQ(body["result"]["standings"][0]["name"], "ann");
  EXPECT_EQ(receiver.authorization(), "Bearer sesame");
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
