#include "pileup/admin/service.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <thread>

#include "mock_http.h"
#include "pileup/admin/client.h"
#include "pileup/http/client.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"
#include "pileup/testing/files.h"

namespace pileup::admin {
namespace {

using ::testing::HasSubstr;

/// A real server, empty but for three autopilot cars, with its admin port.
class ServiceTest : public ::testing::Test {
 protected:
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

  http::HttpResponse send(const std::string& method, const std::string& path,
                          http::HttpHeaders headers = {}, const std::string& body = "") {
    headers.emplace("Authorization", "Bearer " + token);
    return http::fetch({method, "http://" + service->address().text() + path, headers, body})
        .response;
  }
  nlohmann::json get(const std::string& route) {
    return nlohmann::json::parse(send("GET", "/api/" + route).body);
  }
  http::HttpResponse post(const std::string& route, const std::string& body = "") {
    return send("POST", "/api/" + route, {}, body);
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
  std::string token = "open-sesame";
  std::thread tick{[this] { server.run(); }};
};

TEST_F(ServiceTest, OnlyHealthMetricsAndTheEmptyPageNeedNoToken) {
  token = "";
  for (const char* path : {"/healthz", "/metrics", "/", "/admin.js"}) {
    EXPECT_EQ(send("GET", path).status, 200) << path;
  }
  for (const char* wrong : {"", "open-sesam", "open-sesame2", "сезам"}) {
    token = wrong;
    EXPECT_EQ(send("GET", "/api/players").status, 401);
    EXPECT_EQ(send("GET", "/api/status?token=open-sesame").status, 401);
    EXPECT_EQ(send("POST", "/api/drain").status, 401);
  }
  token = "open-sesame";
  EXPECT_EQ(get("status")["draining"], false);
  service->set_token("another-one");
  EXPECT_EQ(send("GET", "/api/status").status, 401);
}

TEST_F(ServiceTest, OtherSitesPagesCannotDriveIt) {
  const std::string own = "http://" + service->address().text();
  const auto announce = [&](const http::HttpHeaders& headers) {
    return send("POST", "/api/announce", headers, R"({"text": "hi"})");
  };
  EXPECT_EQ(announce({{"Origin", own}}).status, 200);
  EXPECT_EQ(announce({{"Origin", "https://other.example"}}).status, 403);
  EXPECT_EQ(announce({{"Origin", "null"}}).status, 403);
  EXPECT_EQ(announce({{"Sec-Fetch-Site", "same-site"}}).status, 403);
  EXPECT_EQ(announce({{"Sec-Fetch-Site", "cross-site"}, {"X-Requested-With", "x"}}).status, 403);
  EXPECT_EQ(announce({{"Origin", "http://proxy.example"}, {"X-Requested-With", "x"}}).status, 200);
  EXPECT_FALSE(send("OPTIONS", "/api/drain").headers.contains("access-control-allow-origin"));
  EXPECT_EQ(send("GET", "/api/drain").status, 405);
  EXPECT_THAT(send("GET", "/").headers.at("content-security-policy"),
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
    const http::HttpResponse response = post(route, body);
    EXPECT_EQ(response.status, 400) << message;
    EXPECT_THAT(response.body, HasSubstr(message));
  }
  EXPECT_TRUE(get("bans")["bans"].empty());
  EXPECT_EQ(send("GET", "/api/nothing").status, 404);
}

TEST_F(ServiceTest, ARequestWithNoEndIsCutOff) {
  for (const std::string start : {"GET /healthz HTTP/1.1\r\nX: ",
                                  "POST /api/ban HTTP/1.1\r\nAuthorization: Bearer open-sesame\r\n"
                                  "Transfer-Encoding: chunked\r\n\r\nfffffff\r\n"}) {
    const int connection = connect_raw();
    const std::string request = start + std::string(40'000, 'x');
    ::send(connection, request.data(), request.size(), MSG_NOSIGNAL);
    std::string answer(12, ' ');
    recv(connection, answer.data(), answer.size(), MSG_WAITALL);
    EXPECT_EQ(answer, "HTTP/1.1 400");
    close(connection);
  }
}

TEST_F(ServiceTest, SilentConnectionsHoldUpNeitherHealthNorAStop) {
  // More than are kept, so that some must make way.
  std::vector<int> silent(http::kMaxHttpConnections + 16);
  for (int& connection : silent) connection = connect_raw();
  EXPECT_EQ(send("GET", "/healthz").status, 200);
  char first = 0;
  EXPECT_EQ(recv(silent.back(), &first, 1, MSG_DONTWAIT), -1) << "health waited for it to time out";
  service.reset();
  for (const int connection : silent) {
    char byte = 0;
    EXPECT_LE(recv(connection, &byte, 1, 0), 0);
    close(connection);
  }
}

TEST_F(ServiceTest, HealthIsAnsweredWhileEveryWorkerWaits) {
  std::promise<void> release;
  std::atomic<std::size_t> waiting{0};
  Backend slow = backend();
  slow.change_level = [&, loaded = release.get_future().share()](const auto&, const auto&) {
    ++waiting;
    loaded.wait();
  };
  service.emplace(transport::Address::loopback(), token, slow);
  std::vector<std::jthread> admins(http::kHttpWorkers);
  for (std::jthread& admin : admins) {
    admin = std::jthread([&] { EXPECT_EQ(post("level", R"({"level": "x"})").status, 200); });
  }
  while (waiting < admins.size()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  EXPECT_EQ(send("GET", "/healthz").body, "ok\n");
  release.set_value();
}

TEST_F(ServiceTest, ABanThatShortensAnotherCanAskFirst) {
  EXPECT_EQ(post("ban", R"({"target": "192.0.2.7", "ask_first": true})").status, 200);
  const http::HttpResponse asked =
      post("ban", R"({"target": "192.0.2.7", "seconds": 60, "ask_first": true})");
  EXPECT_EQ(asked.status, 409);
  EXPECT_THAT(asked.body, HasSubstr("already banned for ever"));
  EXPECT_EQ(get("bans")["bans"][0]["expires"], 0);

  EXPECT_THAT(post("ban", R"({"target": "192.0.2.7", "seconds": 60})").body,
              HasSubstr("no longer for ever"));
  EXPECT_EQ(post("ban", R"({"target": "192.0.2.7", "seconds": 90, "ask_first": true})").status,
            200);
  post("ban", R"({"target": "192.0.2.0/24"})");
  EXPECT_THAT(post("unban", R"({"target": "192.0.2.7"})").body,
              HasSubstr("192.0.2.0/24 still applies"));
}

TEST_F(ServiceTest, HealthIsNotTakenFromAnotherProgramsPort) {
  const testing::MockHttp other;
  EXPECT_THAT(
      [&] {
        call_api({"127.0.0.1", other.port()}, "", {"health"});
      },
      ::testing::ThrowsMessage<std::runtime_error>(HasSubstr("not a Pileup server's")));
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

  impatient->heartbeat();
  EXPECT_EQ(send("POST", "/api/drain").status, 503);
  EXPECT_EQ(send("GET", "/healthz").status, 503);
  EXPECT_THAT(send("GET", "/metrics").body, HasSubstr("\npileup_healthy 0\n"));
  release.set_value();
  EXPECT_FALSE(handle.call([](Server& own) { return own.draining(); }));
  service.reset();
}

TEST_F(ServiceTest, MetricsAndTheMapShowTheWorld) {
  while (handle.call([](Server& own) { return own.stats().ticks; }) < 2) std::this_thread::yield();
  const std::string metrics = send("GET", "/metrics").body;
  for (const char* line :
       {"\npileup_cars 3\n", "\npileup_players 0\n", "\npileup_late_ticks_total ",
        "\npileup_serial_seconds_total ", "\npileup_frozen_props 0\n",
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
  EXPECT_EQ(order({"results", {{"search", "a & b"}}}), "no results\n");
  EXPECT_THAT(order({"results", {{"search", "ANN"}}}), HasSubstr("ann"));
  EXPECT_THROW(order({"kick", {{"player", "nobody"}}}), InputError);
}

}  // namespace
}  // namespace pileup::admin
