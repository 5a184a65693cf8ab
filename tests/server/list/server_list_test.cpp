#include "pileup/list/server_list.h"

#include <gmock/gmock.h>

#include <list>
#include <nlohmann/json.hpp>

#include "pileup/transport/listener.h"
#include "pileup/transport/simulation.h"

namespace pileup::list {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using transport::Address;

class ServerListTest : public ::testing::Test {
 protected:
  void start_server(const Address& address, const transport::ServerStatus& status) {
    servers.emplace_back(network.open(address), network.clock(), transport::KeyPair::generate())
        .set_status(status);
  }

  int post(const Address& from, const std::string& body, http::HttpHeaders headers = {}) {
    return list.answer({"POST", "/announce", std::move(headers), body, {from.ip, 50000}}).status;
  }
  int announce(const Address& server, int web_port = 0) {
    return post(
        server,
        nlohmann::json{{"format", 1}, {"port", server.port}, {"web_port", web_port}}.dump());
  }

  void wait(int seconds) {
    for (int step = 0; step < 4 * seconds; ++step) {
      network.advance(std::chrono::milliseconds(250));
      list.update();
      for (transport::Listener& server : servers) server.read();
    }
  }

  nlohmann::json listed() {
    return nlohmann::json::parse(list.answer({.target = "/servers.json"}).body).at("servers");
  }

  const Address home = Address::v4(198, 51, 100, 7, 7454);
  transport::SimulatedNetwork network;
  ServerList list{network.open(), network.clock()};
  std::list<transport::Listener> servers;
};

TEST_F(ServerListTest, ShowsAServerWhileItAnnouncesAndAnswers) {
  start_server(home, {"Friday", "Spa", "race", 3, 16, true});
  EXPECT_EQ(announce(home, 8080), 202);
  EXPECT_TRUE(listed().empty());
  wait(1);
  EXPECT_EQ(announce(home, 8080), 200);
  EXPECT_EQ(listed(), nlohmann::json::parse(R"([{"address": "198.51.100.7:7454", "name": "Friday",
      "link": "http://198.51.100.7:8080/", "level": "Spa", "mode": "race", "players": 3,
      "max_players": 16, "locked": true}])"));
  wait(190);
  EXPECT_EQ(listed().size(), 1U);
  wait(11);
  EXPECT_TRUE(listed().empty());

  announce(home);
  wait(1);
  EXPECT_EQ(listed().size(), 1U);
  servers.clear();
  wait(36);
  EXPECT_TRUE(listed().empty());
}

TEST_F(ServerListTest, AsksOnlyTheAddressThatAnnouncedAndSoonGivesUp) {
  start_server(home, {"Not mine"});
  const Address stranger = Address::v4(203, 0, 113, 1, 7454);
  std::vector<Address> asked;
  network.tap = [&](const Address&, transport::Datagram& datagram) {
    asked.push_back(datagram.peer);
    return true;
  };
  EXPECT_EQ(post(stranger, R"({"format":1,"port":7454,"address":"198.51.100.7"})"), 202);
  wait(60);
  EXPECT_EQ(asked, std::vector(4, stranger));
  EXPECT_TRUE(listed().empty());
}

TEST_F(ServerListTest, OneServerCannotAnswerForAnother) {
  const Address silent = Address::v4(203, 0, 113, 1, 7454);
  start_server(home, {"Forger"});
  network.tap = [&](const Address& from, transport::Datagram& datagram) {
    if (from == home) network.inject(silent, datagram);
    return true;
  };
  announce(home);
  announce(silent);
  wait(3);
  ASSERT_EQ(listed().size(), 1U);
  EXPECT_EQ(listed()[0]["address"], home.text());
}

TEST_F(ServerListTest, FloodsOfAnnouncementsPushOutNoListedServer) {
  start_server(home, {"Friday"});
  announce(home);
  wait(1);
  for (std::uint16_t port = 1; port < ServerList::kMaxPerAddress; ++port)
    EXPECT_EQ(announce({home.ip, port}), 202);
  EXPECT_EQ(announce({home.ip, 99}), 429);
  for (int i = 0; i < 1000; ++i)
    announce(
        Address::v4(203, 0, 113, static_cast<std::uint8_t>(i), static_cast<std::uint16_t>(i + 1)));
  wait(1);
  EXPECT_EQ(listed().size(), 1U);
}

TEST_F(ServerListTest, RefusesBadAnnouncements) {
  for (const char* body : {"", "[]", R"({"port":1})", R"({"format":2,"port":1})", R"({"format":1})",
                           R"({"format":1,"port":65536})", R"({"format":1,"port":-1})",
                           R"({"format":1,"port":1,"web_port":"80"})"})
    EXPECT_EQ(post(home, body), 400) << body;
  EXPECT_EQ(post(home, R"({"format":1,"port":1})", {{"origin", "http://other.test"}}), 403);
}

TEST_F(ServerListTest, AServersWordsStayTextOnThePage) {
  start_server(home, {"<script>x</script>", "\"><img>", "&amp;"});
  announce(home, 7454);
  wait(1);
  const std::string page = list.answer({.target = "/"}).body;
  EXPECT_THAT(page, HasSubstr("&#60;script&#62;x"));
  EXPECT_THAT(page, HasSubstr(R"(href="http://198.51.100.7:7454/")"));
  EXPECT_THAT(page, Not(HasSubstr("<img")));
}

}  // namespace
}  // namespace pileup::list
