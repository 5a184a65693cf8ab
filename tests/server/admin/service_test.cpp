#include "pileup/admin/service.h"

#include <gmock/gmock.h>
#include <httplib.h>

#include <nlohmann/json.hpp>

#include "pileup/admin/client.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup::admin {
namespace {

using ::testing::HasSubstr;

/// A real server, empty but for three autopilot cars, with its admin port.
class ServiceTest : public ::testing::Test {
 protected:
  ServiceTest() { http.set_bearer_token_auth("open-sesame"); }
  ~ServiceTest() override {
    server.stop();
    tick.join();
  }

  static std::shared_ptr<const PreparedLevel> plane() {
    return prepare_level(
        load_level_from_memory("yard.toml", "[[ground]]\nplane = [200, 100]").level);
  }
  static ServerOptions three_cars() {
    ServerOptions options{.bind = "127.0.0.1", .port = 0};
    options.settings.rules.cars = 3;
    return options;
  }
  Backend backend() { return {handle, database, bans, {}, {}}; }

  nlohmann::json get(const std::string& route) {
    return nlohmann::json::parse(http.Get("/api/" + route)->body);
  }
  httplib::Response post(const std::string& route, const std::string& body) {
    return *http.Post("/api/" + route, body, "application/json");
  }

  /// A connection of the test's own, to send what no client library would.
  int connect_raw() const {
    sockaddr_in address{AF_INET, htons(service->address().port), {htonl(INADDR_LOOPBACK)}};
    const int connection = socket(AF_INET, SOCK_STREAM, 0);
    EXPECT_EQ(connect(connection, reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    return connection;
  }

  testing::TempDir folder;
  store::Store database{folder.path() / "pileup.db"};
  store::BanRegistry bans{database};
  Server server{plane(), three_cars()};
  ServerHandle handle{server, std::chrono::seconds(30)};
  std::optional<Service> service{std::in_place, transport::Address::loopback(), "open-sesame",
                                 backend()};
  httplib::Client http{"127.0.0.1", service->address().port};
  std::thread tick{[this] { server.run(); }};
};

TEST_F(ServiceTest, OnlyHealthMetricsAndTheEmptyPageNeedNoToken) {
  httplib::Client stranger("127.0.0.1", service->address().port);
  for (const char* path : {"/healthz", "/metrics", "/", "/admin.js"}) {
    EXPECT_EQ(stranger.Get(path)->status, 200) << path;
  }
  for (const char* token : {"", "open-sesam", "open-sesame2"}) {
    stranger.set_bearer_token_auth(token);
    EXPECT_EQ(stranger.Get("/api/players")->status, 401);
    EXPECT_EQ(stranger.Get("/api/status?token=open-sesame")->status, 401);
    EXPECT_EQ(stranger.Post("/api/drain")->status, 401);
  }
  EXPECT_EQ(get("status")["draining"], false);
  service->set_token("another-one");
  EXPECT_EQ(http.Get("/api/status")->status, 401);
}

TEST_F(ServiceTest, OtherSitesPagesCannotDriveIt) {
  const std::string own = "http://" + service->address().text();
  const auto announce = [&](const httplib::Headers& headers) {
    return *http.Post("/api/announce", headers, R"({"text": "hi"})", "text/plain");
  };
  EXPECT_EQ(announce({{"Origin", own}}).status, 200);
  EXPECT_EQ(announce({{"Origin", "https://other.example"}}).status, 403);
  EXPECT_EQ(announce({{"Origin", "null"}}).status, 403);
  EXPECT_EQ(announce({{"Sec-Fetch-Site", "same-site"}}).status, 403);
  EXPECT_FALSE(http.Options("/api/drain")->has_header("Access-Control-Allow-Origin"));
  EXPECT_EQ(http.Get("/api/drain")->status, 405);
  EXPECT_THAT(http.Get("/")->get_header_value("Content-Security-Policy"),
              HasSubstr("frame-ancestors 'none'"));
}

TEST_F(ServiceTest, BadRequestsSayWhatIsWrongAndDoNothing) {
  const std::array<std::string, 3> cases[] = {
      {"ban", R"({"target": "::1", "second": 5})", "did you mean 'seconds'?"},
      {"ban", R"({"target": "::1", "seconds": -1})", "seconds: expected a whole number"},
      {"ban", R"({"target": "::1", "seconds": 1e99})", "seconds: expected a whole number"},
      {"ban", R"({"target": "::1", "reason": "a\nb"})", "reason: expected one line"},
      {"ban", R"({"target": "bob"})", "'bob' is not a player's key"},
      {"ban", "{}", "either a target or a player"},
      {"kick", R"({"player": 99})", "no player here"},
      {"unban", R"({"target": "::1"})", "there is no ban"},
      {"announce", R"({"text": null})", "text: expected one line"},
      {"mode", R"({"mode": "golf"})", "golf"},
      {"ban", "[1", "JSON object"},
      {"ban", std::string(20'000, '['), "flat JSON object"}};
  for (const auto& [route, body, message] : cases) {
    const httplib::Response response = post(route, body);
    EXPECT_EQ(response.status, 400) << message;
    EXPECT_THAT(response.body, HasSubstr(message));
  }
  EXPECT_TRUE(get("bans")["bans"].empty());
  EXPECT_EQ(http.Get("/api/nothing")->status, 404);
}

TEST_F(ServiceTest, ARequestWithNoEndIsCutOff) {
  for (const std::string start : {"GET /healthz HTTP/1.1\r\nX: ",
                                  "POST /api/ban HTTP/1.1\r\nAuthorization: Bearer open-sesame\r\n"
                                  "Transfer-Encoding: chunked\r\n\r\nfffffff\r\n"}) {
    const int connection = connect_raw();
    const std::string request = start + std::string(40'000, 'x');
    send(connection, request.data(), request.size(), MSG_NOSIGNAL);
    std::string answer(12, ' ');
    recv(connection, answer.data(), answer.size(), MSG_WAITALL);
    EXPECT_EQ(answer, "HTTP/1.1 400");
    close(connection);
  }
}

TEST_F(ServiceTest, SilentConnectionsHoldUpNeitherHealthNorAStop) {
  const std::array silent{connect_raw(), connect_raw(), connect_raw()};
  EXPECT_EQ(http.Get("/healthz")->status, 200);
  service.reset();
  for (const int connection : silent) {
    char byte = 0;
    EXPECT_LE(recv(connection, &byte, 1, 0), 0);
    close(connection);
  }
}

TEST_F(ServiceTest, ASecondServerCannotShareThePort) {
  EXPECT_THAT([&] { Service(service->address(), "t", backend()).set_token(""); },
              ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("already in use")));
}

TEST_F(ServiceTest, AStuckTickFailsHealthAndLaterCarriesOutNothing) {
  std::promise<void> release;
  std::optional<ServerHandle> impatient;
  handle.call([&](Server& own) { impatient.emplace(own, std::chrono::milliseconds(100)); });
  server.post([stuck = release.get_future().share()] { stuck.wait(); });
  service.emplace(transport::Address::loopback(), "open-sesame",
                  Backend{*impatient, database, bans});
  httplib::Client probe("127.0.0.1", service->address().port);
  probe.set_bearer_token_auth("open-sesame");

  impatient->heartbeat();
  EXPECT_EQ(probe.Post("/api/drain")->status, 503);
  EXPECT_EQ(probe.Get("/healthz")->status, 503);
  EXPECT_THAT(probe.Get("/metrics")->body, HasSubstr("\npileup_healthy 0\n"));
  release.set_value();
  EXPECT_FALSE(handle.call([](Server& own) { return own.draining(); }));
  service.reset();
}

TEST_F(ServiceTest, MetricsAndTheMapShowTheWorld) {
  while (handle.call([](Server& own) { return own.stats().ticks; }) < 2) std::this_thread::yield();
  const std::string metrics = http.Get("/metrics")->body;
  for (const char* line :
       {"\npileup_cars 3\n", "\npileup_players 0\n", "\npileup_late_ticks_total ",
        "\npileup_tick_seconds_bucket{le=\"+Inf\"} ",
        "\npileup_tick_stage_seconds_total{stage=\"game\"} ", "\npileup_snapshot_seconds_total ",
        "\npileup_network_bytes_total{direction=\"out\"} 0\n"}) {
    EXPECT_THAT(metrics, HasSubstr(line));
  }
  EXPECT_EQ(get("map")["bounds"], nlohmann::json({-100, -50, 100, 50}));
  EXPECT_EQ(get("cars")["cars"].size(), 3U);

  const nlohmann::json serial = get("cars")["level_serial"];
  EXPECT_EQ(get("map")["level_serial"], serial);
  handle.call([](Server& own) { own.change_level(plane()); });
  const auto ticks = [](Server& own) { return own.stats().ticks; };
  for (const auto before = handle.call(ticks); handle.call(ticks) == before;)
    std::this_thread::yield();
  EXPECT_NE(get("cars")["level_serial"], serial);
}

TEST_F(ServiceTest, TheCommandPrintsTables) {
  const auto order = [&](const ApiCall& given) {
    return call_api({"127.0.0.1", service->address().port}, "open-sesame", given);
  };
  EXPECT_EQ(order({"bans"}), "no bans\n");
  order({"ban", {{"target", "192.0.2.5/24"}, {"reason", "Zoë"}}});
  EXPECT_EQ(order({"bans"}),
            "target        name  expires  reason\n"
            "192.0.2.0/24        never    Zoë\n");
  database.add_lap({"yard", "van", "ann", "k", 61.25}, 0);
  EXPECT_THAT(order({"records", {{"level", "yard"}}}),
              HasSubstr("yard   van  61.250   ann   1970"));
  database.add_result({"yard", "race", 1, 90, {{{.name = "ann"}, "k", {.place = 1}}}}, 0);
  EXPECT_THAT(order({"results"}), HasSubstr("race  90.000   ann\n"));
  EXPECT_THROW(order({"kick", {{"player", "nobody"}}}), InputError);
}

}  // namespace
}  // namespace pileup::admin
