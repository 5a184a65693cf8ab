#pragma once

#include <gtest/gtest.h>

#include <deque>
#include <functional>
#include <optional>
#include <thread>

#include "pileup/bots/swarm.h"
#include "pileup/server/server.h"
#include "pileup/transport/simulation.h"

namespace pileup::hostile {

/// A server of the test's own, with 100 honest bots driving on it. It runs on a simulated network
/// and clock. With PILEUP_HOSTILE=loopback it runs on 127.0.0.1 in real time, where ticks can be
/// late.
class Siege : public ::testing::Test {
 protected:
  static constexpr std::uint32_t kHonestBots = 100;
  static constexpr const char* kPassword = "correct horse battery";

  void SetUp() override;
  void TearDown() override;

  std::unique_ptr<transport::Socket> open_socket();
  const transport::Clock& clock();
  double now() { return transport::to_seconds(clock().now()); }
  ServerStats server_stats();
  std::uint64_t dropped_datagrams();

  /// Runs the server, the bots and `meanwhile`. Returns whether `done` came true in time.
  bool run_until(const std::function<bool()>& done, double limit_s);
  void run(double seconds);
  /// Since the bots all joined: none was dropped, no snapshot missed and no tick late.
  void expect_bots_noticed_nothing();

  /// Called about every 2 ms.
  std::function<void()> meanwhile;
  transport::Address address;
  std::optional<Hub> hub;
  std::deque<transport::Datagram> overheard;  ///< The last few thousand that bots sent.

 private:
  bool on_loopback_ = false;
  transport::SimulatedNetwork network_;
  std::uint64_t late_ticks_before_ = 0;
  std::optional<Server> server_;
  std::thread server_thread_;
  std::optional<bots::Swarm> swarm_;
};

}  // namespace pileup::hostile
