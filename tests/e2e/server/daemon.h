// Runs the real pileup-server, and real players against it.
#pragma once

#include <gmock/gmock.h>

#include <list>
#include <nlohmann/json.hpp>
#include <thread>

#include "pileup/sdk/client.h"
#include "pileup/testing/process.h"

namespace pileup::testing {

using Words = std::vector<std::string>;
using ::testing::HasSubstr;
using ::testing::Not;

inline constexpr std::string_view kYardLevel = "name = \"Yard\"\n[[ground]]\nplane = [200, 200]\n";

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;

  nlohmann::json json() const { return nlohmann::json::parse(out); }
  std::string line() const { return out.substr(0, out.find('\n')); }
};

class DaemonTest : public ::testing::Test {
 protected:
  /// Nothing of the user's own is read or written, and nothing leaves loopback.
  Words environment() const {
    return {"PILEUP_DATA=" + data.string(), "PILEUP_BIND=127.0.0.1", "PILEUP_PORT=0",
            "PILEUP_ADMIN_PORT=0",          "PILEUP_CONFIG=",        "AGONES_SDK_HTTP_PORT="};
  }

  static Words command(Words arguments) {
    arguments.insert(arguments.begin(), program("pileup-server"));
    return arguments;
  }

  /// Players keep their connections meanwhile.
  Outcome run(const Words& arguments) {
    Process process(command(arguments), environment());
    EXPECT_TRUE(eventually([&] { return !process.running(); }));
    return {process.wait(), process.out(), process.err()};
  }

  void start(const Words& arguments) {
    server.emplace(command(arguments), environment());
    address = server->wait_for_log("listening on ");
  }

  template <class Condition>
  bool eventually(const Condition& holds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(60);
    while (!holds()) {
      if (std::chrono::steady_clock::now() > deadline) return false;
      for (Client& player : players) player.update();
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
  }

  bool logs(std::string_view text) {
    return eventually([&] { return server->err().find(text) != std::string::npos; });
  }

  /// Returns once the player is in, or has been turned away.
  Client& join(const std::string& name, ClientOptions options = {}) {
    options.address = address;
    options.name = name;
    options.key_file = key_file(name);
    Client& player = players.emplace_back(options);
    EXPECT_TRUE(eventually([&] { return is_in(player) || is_out(player); }));
    return player;
  }

  std::filesystem::path key_file(const std::string& name) const {
    return folder.path() / (name + ".key");
  }
  static bool is_in(const Client& player) { return player.state() == ClientState::kPlaying; }
  static bool is_out(const Client& player) { return player.state() == ClientState::kDisconnected; }

  /// What the player was told on being put out.
  std::string farewell(const Client& player) {
    EXPECT_TRUE(eventually([&] { return is_out(player); }));
    return player.ending().message;
  }

  bool plays_on(const Client& player, std::string_view level) {
    return eventually([&] { return is_in(player) && player.level()->name == level; });
  }

  TempDir folder;
  const std::filesystem::path data = folder.path() / "data";
  const std::string yard = folder.write("yard.toml", kYardLevel);
  std::optional<Process> server;
  std::string address;
  std::list<Client> players;
};

}  // namespace pileup::testing
