#include "siege.h"

#include <cstdlib>
#include <future>

#include "hub_parts.h"
#include "pileup/base/log.h"
#include "pileup/import/load_level.h"

namespace pileup::hostile {
namespace {

class OverheardSocket final : public transport::Socket {
 public:
  OverheardSocket(std::unique_ptr<transport::Socket> inner, std::deque<transport::Datagram>& record)
      : inner_(std::move(inner)), record_(record) {}

  void send(std::span<const transport::Datagram> batch) override {
    record_.insert(record_.end(), batch.begin(), batch.end());
    while (record_.size() > 2000) record_.pop_front();
    inner_->send(batch);
  }
  std::size_t receive(std::span<transport::Datagram> batch) override {
    return inner_->receive(batch);
  }
  transport::Address local_address() const override { return inner_->local_address(); }

 private:
  std::unique_ptr<transport::Socket> inner_;
  std::deque<transport::Datagram>& record_;
};

}  // namespace

void Siege::SetUp() {
  log::to_standard_error(log::Level::kWarn);
  const char* where = std::getenv("PILEUP_HOSTILE");
  on_loopback_ = where != nullptr && std::string_view(where) == "loopback";
  static const auto level = prepare_level(load_level(std::string(kDefaultLevel)).level);
  const ServerOptions options{.bind = "127.0.0.1",
                              .port = 0,
                              .settings = {.rules = {.mode = "sandbox"}, .password = kPassword}};
  if (on_loopback_) {
    server_.emplace(level, options);
  } else {
    server_.emplace(level, options, network_.open(), network_.clock());
  }
  address = transport::Address::loopback(server_->port());
  if (on_loopback_) server_thread_ = std::thread([this] { server_->run(); });

  auto parts = std::make_unique<Hub::Parts>();
  parts->clock = &clock();
  parts->levels.in_background = false;
  parts->open_socket = [this](const transport::Address&) {
    return std::make_unique<OverheardSocket>(open_socket(), overheard);
  };
  hub.emplace(std::move(parts));
  bots::SwarmOptions swarm;
  swarm.client.address = address.text();
  swarm.client.password = kPassword;
  swarm_.emplace(std::span(&*hub, 1), swarm).set_count(kHonestBots);
  ASSERT_TRUE(run_until([&] { return swarm_->connections().joined == kHonestBots; }, 10));
  run(1);
  swarm_->take_measurements();
  late_ticks_before_ = server_stats().late_ticks;
}

void Siege::TearDown() {
  swarm_.reset();
  if (!server_thread_.joinable()) return;
  server_->stop();
  server_thread_.join();
}

std::unique_ptr<transport::Socket> Siege::open_socket() {
  return on_loopback_ ? transport::open_server_socket(transport::Address::loopback())
                      : network_.open();
}

const transport::Clock& Siege::clock() {
  return on_loopback_ ? transport::real_clock() : network_.clock();
}

ServerStats Siege::server_stats() {
  if (!on_loopback_) return server_->stats();
  std::promise<ServerStats> stats;
  if (!server_->post([&] { stats.set_value(server_->stats()); }))
    throw std::runtime_error("the server has stopped");
  return stats.get_future().get();
}

std::uint64_t Siege::dropped_datagrams() {
  std::uint64_t total = 0;
  for (const NamedCount& cause : server_stats().dropped) total += cause.count;
  return total;
}

bool Siege::run_until(const std::function<bool()>& done, double limit_s) {
  constexpr std::chrono::milliseconds kStep(2);
  for (const double end = now() + limit_s; now() < end && !done();) {
    if (on_loopback_) {
      std::this_thread::sleep_for(kStep);
    } else {
      network_.advance(kStep);
      server_->poll();
    }
    swarm_->step();
    if (meanwhile) meanwhile();
  }
  return done();
}

void Siege::run(double seconds) {
  run_until([] { return false; }, seconds);
}

void Siege::expect_bots_noticed_nothing() {
  const bots::Measurements measured = swarm_->take_measurements();
  const ServerStats stats = server_stats();
  EXPECT_EQ(swarm_->connections().dropped, 0U);
  EXPECT_NEAR(measured.mean_bots(), kHonestBots, 1);
  EXPECT_NEAR(measured.snapshot_hz(), 20, 0.3);
  EXPECT_GT(measured.mean_speed(), 1);
  EXPECT_EQ(stats.late_ticks, late_ticks_before_);
  if (on_loopback_)
    fmt::print("tick p50 {:.2f} ms, p99 {:.2f} ms\n", stats.tick_p50_ms, stats.tick_p99_ms);
}

}  // namespace pileup::hostile
