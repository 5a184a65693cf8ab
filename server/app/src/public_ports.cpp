#include "public_ports.h"

#include "pileup/base/log.h"

namespace pileup::app {
namespace {

/// The same in a build folder and once installed.
std::filesystem::path web_client_folder(const DaemonSettings& settings) {
  if (!settings.web_dir.empty()) return settings.web_dir;
  std::error_code ignored;
  return std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path().parent_path() /
         "share/pileup/web";
}

}  // namespace

std::unique_ptr<transport::Socket> PublicPorts::open_game_port(const DaemonSettings& settings) {
  auto udp = transport::open_server_socket(
      transport::parse_address(settings.bind, static_cast<std::uint16_t>(settings.port)));
  game_ = udp->local_address();
  std::error_code ignored;
  if (!settings.web || !exists(web_client_folder(settings) / "index.html", ignored)) return udp;
  return gateway_.emplace(std::move(udp)).game_socket();
}

std::uint16_t PublicPorts::serve_page(const DaemonSettings& settings) {
  if (!settings.web) return 0;
  if (!gateway_) {
    log::info("no page for browsers: {} has no web client; scripts/build --web makes one",
              web_client_folder(settings).string());
    return 0;
  }
  transport::Address address = game_;
  if (settings.web_port >= 0) address.port = static_cast<std::uint16_t>(settings.web_port);
  try {
    address = gateway_->serve(address, web_client_folder(settings), settings.proxy_ranges());
  } catch (const std::runtime_error& error) {
    log::warn("no page for browsers on TCP {}: {}", address.text(), error.what());
    return 0;
  }
  log::info("web on {}", address.text());
  return address.port;
}

void PublicPorts::publish(const DaemonSettings& settings) {
  const std::uint16_t web_port = serve_page(settings);
  if (settings.announce.empty()) return;
  announcer_.emplace(settings.announce, game_, web_port);
  announcing_.emplace(std::chrono::milliseconds(500),
                      [this] { announcer_->update(transport::real_clock().now()); });
}

}  // namespace pileup::app
