// What browsers, proxies, announcing servers and server lists send.
#include <usrsctp.h>

#include <cstring>

#include "desktop/listed_servers.h"
#include "parts.h"
#include "pileup/list/server_list.h"
#include "pileup/testing/webrtc_samples.h"
#include "pileup/transport/simulation.h"
#include "site.h"
#include "stream_link.h"
#include "webrtc_server.h"

namespace pileup::fuzz {
namespace {

const transport::Address kWebVisitor = transport::Address::v4(203, 0, 113, 1, 9);

void run_stream(std::string_view input) {
  constexpr std::size_t kLimit = 4096;
  transport::StreamLink link(transport::Carrier::kWebRtc, kLimit, std::chrono::seconds(10),
                             [](transport::Bytes) {});
  transport::Time now{};
  for (const Step& each : steps_of(input)) {
    now += std::chrono::milliseconds(each.action);
    if (!link.deliver(transport::bytes_of(each.data), now)) return;
    for (const std::string_view message : link.service(now)) {
      require(message.size() <= kLimit, "no message is over the limit");
      link.send(message);
    }
    link.flush(now);
  }
}

Seeds stream_seeds() {
  std::string steps;
  transport::StreamLink link(transport::Carrier::kWebRtc, 0, {}, [&](transport::Bytes datagram) {
    steps += step(9, transport::text_of(datagram));
  });
  link.send("hello");
  link.send(std::string(2500, 'x'));
  link.flush({});
  return {steps};
}

/// An odd action returns the last cookie, so that the input reaches the handshake behind it.
void run_webrtc(std::string_view input) {
  transport::SimulatedNetwork network;
  const auto udp = network.open();
  web::TunnelTable tunnels(network.clock());
  web::WebRtcServer server(*udp, tunnels, [](std::uint32_t, web::PacketBytes) {});
  std::size_t answered = 0;
  std::string cookie;
  network.tap = [&](const transport::Address&, transport::Datagram& answer) {
    answered += answer.size;
    if (answer.size >= 16) cookie = transport::text_of(answer.bytes().last(16));
    return false;
  };
  for (const Step& each : steps_of(input)) {
    const std::string bytes = each.action % 2 != 0
                                  ? testing::client_hello(cookie)
                                  : std::string(each.data.substr(0, transport::kMaxDatagramBytes));
    transport::Datagram packet{kWebVisitor, static_cast<std::uint16_t>(bytes.size())};
    std::ranges::copy(bytes, packet.data.begin());
    answered = 0;
    server.receive(packet);
    require(!server.empty() || answered <= packet.size,
            "no answer to a stranger is larger than its request");
  }
}

Seeds webrtc_seeds() {
  return {step(0, testing::binding_request()) + step(0, testing::client_hello("")) + step(1) +
          step(0, testing::client_hello("again"))};
}

/// Two real channels connect and talk, while the input damages their packets.
void run_data_channel(std::string_view input) {
  std::array<std::vector<std::string>, 2> in_flight;
  const auto sink = [&](std::size_t to) {
    return [&in_flight, to](web::PacketBytes packet) {
      in_flight[to].emplace_back(transport::text_of(packet));
    };
  };
  std::array<web::DataChannel, 2> ends{web::DataChannel(sink(1)), web::DataChannel(sink(0))};
  for (const Step& each : steps_of(input)) {
    const std::size_t end = each.action % 2;
    for (std::string& packet : std::exchange(in_flight[end], {})) {
      for (std::size_t i = 0; i < each.data.size() && i + 12 < packet.size(); ++i)
        packet[i + 12] = static_cast<char>(packet[i + 12] ^ each.data[i]);
      std::fill_n(packet.begin() + 8, 4, 0);
      const std::uint32_t checksum = usrsctp_crc32c(packet.data(), packet.size());
      std::memcpy(&packet[8], &checksum, 4);
      ends[end].receive(transport::bytes_of(packet), [](web::PacketBytes message) {
        require(message.size() <= transport::kMaxDatagramBytes, "a message fits a datagram");
      });
    }
    ends[end].send(transport::bytes_of(std::string(1 + each.action * 8U, 'm')));
    web::DataChannel::advance_timers(std::chrono::milliseconds(each.action));
  }
}

Seeds data_channel_seeds() {
  std::string steps;
  for (int i = 0; i < 12; ++i) steps += step(i * 21, std::string(16, '\0'));
  return {steps};
}

void run_http_fields(std::string_view input) {
  const std::string text(input);
  const http::HttpRequest request{
      "POST", "/announce", {{"x-forwarded-for", text}}, text, kWebVisitor};
  const std::array proxies{transport::AddressRange::parse("203.0.113.0/24")};
  require(http::original_peer(request, {}) == kWebVisitor, "only a proxy is believed");
  require(http::original_peer(request, proxies).port == kWebVisitor.port, "a peer keeps its port");
  web::is_from_another_host({.headers = {{"origin", text}, {"host", text}}});
  transport::SimulatedNetwork network;
  list::ServerList servers(network.open(), network.clock());
  servers.answer(request);
  servers.update();
}

Seeds http_field_seeds() {
  return {R"({"format":1,"port":7454,"web_port":80})", "2001:db8::1, 203.0.113.2",
          "https://[::1]:8443"};
}

void run_server_list(std::string_view input) {
  const std::vector<std::string> addresses = viewer::read_server_list(std::string(input));
  require(addresses.size() <= viewer::kMostListedServers, "the list is cut at its limit");
  for (const std::string& address : addresses) {
    require(address.find_first_not_of("0123456789abcdef.:[]") == std::string::npos,
            "no listed address needs a look-up");
  }
}

Seeds server_list_seeds() {
  std::string many = R"({"format":1,"servers":[)";
  for (std::size_t i = 0; i < viewer::kMostListedServers; ++i) many += R"({"address":"[::1]:9"},)";
  return {R"({"format":1,"servers":[{"address":"203.0.113.1:7454","name":"Zo\u00eb","players":3,)"
          R"("locked":false},{"address":"[2001:db8::1]:9"}]})",
          many + R"({"address":"203.0.113.1"}]})"};
}

}  // namespace

std::vector<Target> web_targets() {
  return {{"stream", run_stream, stream_seeds},
          {"webrtc", run_webrtc, webrtc_seeds},
          {"data_channel", run_data_channel, data_channel_seeds},
          {"http_fields", run_http_fields, http_field_seeds},
          {"server_list", run_server_list, server_list_seeds}};
}

}  // namespace pileup::fuzz
