#include "list_command.h"

#include "pileup/base/log.h"
#include "pileup/http/server.h"
#include "pileup/list/server_list.h"
#include "pileup/transport/waiter.h"

namespace pileup::app {

void keep_list(const DaemonSettings& settings) {
  transport::Waiter waiter(true);
  transport::Address address = transport::parse_address(settings.bind, 0);
  auto socket = transport::open_client_socket(address);
  if (address.is_any()) address = socket->local_address();  // IPv4, on a system without IPv6.
  address.port =
      settings.is_set("port") ? static_cast<std::uint16_t>(settings.port) : list::kDefaultListPort;
  list::ServerList servers(std::move(socket), transport::real_clock());
  std::optional<http::HttpServer> http;
  try {
    http.emplace(
        address,
        http::HttpHandlers{
            .at_once = [&](const http::HttpRequest& request) { return servers.answer(request); },
            .trusted_proxies = settings.proxy_ranges()});
  } catch (const std::system_error& error) {
    throw std::runtime_error(
        fmt::format("cannot serve the list on {}: {}", address.text(), error.code().message()));
  }
  log::info("list on {}", http->address().text());
  while (waiter.wait_until(transport::real_clock().now() + std::chrono::milliseconds(100)) !=
         transport::Wake::kStop)
    servers.update();
}

}  // namespace pileup::app
