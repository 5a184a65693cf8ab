// The gateway on loopback, with a WebSocket client of the test's own. Real browsers are in
// tests/e2e/web.
#include "pileup/web/gateway.h"

#include <gmock/gmock.h>
#include <netinet/in.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <list>
#include <thread>

#include "pileup/http/client.h"
#include "pileup/http/server.h"
#include "pileup/testing/files.h"
#include "pileup/transport/dialler.h"
#include "pileup/transport/listener.h"

namespace pileup::web {
namespace {

using ::testing::HasSubstr;
using transport::Address;

class TcpClient {
 public:
  explicit TcpClient(std::uint16_t port) {
    const sockaddr_in server{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(connect(descriptor_, reinterpret_cast<const sockaddr*>(&server), sizeof server), 0);
  }
  ~TcpClient() { close(descriptor_); }
  TcpClient(const TcpClient&) = delete;
  TcpClient& operator=(const TcpClient&) = delete;

  void write(std::string_view bytes) const {
    ::send(descriptor_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  /// Gives false once the server has closed.
  bool read(int wait_ms) {
    pollfd readable{descriptor_, POLLIN, 0};
    if (poll(&readable, 1, wait_ms) == 0) return true;
    std::array<char, 4096> bytes{};
    const ssize_t size = recv(descriptor_, bytes.data(), bytes.size(), 0);
    if (size > 0) input.append(bytes.data(), static_cast<std::size_t>(size));
    return size > 0;
  }

  std::string input;

 private:
  int descriptor_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

class WebSocketClient final : public transport::Socket {
 public:
  WebSocketClient(std::uint16_t port, const std::string& headers) : tcp(port) {
    tcp.write(
        "GET /play HTTP/1.1\r\nHost: game.test\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        "Sec-WebSocket-Key: dGhlIHNhbXBsZSBub25jZQ==\r\nSec-WebSocket-Version: 13\r\n" +
        headers + "\r\n");
    while (tcp.input.find("\r\n\r\n") == std::string::npos && tcp.read(-1)) {
    }
    accepted = std::exchange(tcp.input, {}).starts_with("HTTP/1.1 101");
  }

  /// With a mask of zeros.
  void send_message(std::string_view message) const {
    const std::size_t size = message.size();
    const std::string length =
        size < 126 ? std::string{static_cast<char>(0x80 | size)}
                   : std::string{'\xFE', static_cast<char>(size >> 8), static_cast<char>(size)};
    tcp.write(('\x82' + length + std::string(4, '\0')).append(message));
  }

  void send(std::span<const transport::Datagram> batch) override {
    for (const auto& datagram : batch)
      send_message(std::string(datagram.bytes().begin(), datagram.bytes().end()));
  }

  std::size_t receive(std::span<transport::Datagram> batch) override {
    tcp.read(0);
    std::size_t count = 0;
    const auto byte = [&](std::size_t at) -> std::size_t {
      return at < tcp.input.size() ? static_cast<std::uint8_t>(tcp.input[at]) : 0;
    };
    for (; count < batch.size(); ++count) {
      const std::size_t head = byte(1) == 126 ? 4 : 2,
                        size = head == 4 ? byte(2) << 8 | byte(3) : byte(1);
      if (tcp.input.size() < head + size) break;
      batch[count].size = static_cast<std::uint16_t>(size);
      std::copy_n(tcp.input.data() + head, size, batch[count].data.begin());
      tcp.input.erase(0, head + size);
    }
    return count;
  }

  Address local_address() const override { return {}; }

  TcpClient tcp;
  bool accepted = false;
};

class GatewayTest : public ::testing::Test {
 protected:
  void serve(const char* proxy = "127.0.0.1") {
    folder.write("index.html", "the page");
    folder.write("client.wasm", std::string(1 << 20, 'w'));
    folder.write("client.wasm.gz", "packed");
    port =
        gateway.serve(Address::loopback(), folder.path(), {transport::AddressRange::parse(proxy)})
            .port;
  }

  http::HttpResponse get(const std::string& path, http::HttpHeaders headers = {}) const {
    return http::fetch({.target = "http://" + Address::loopback(port).text() + path,
                        .headers = std::move(headers)})
        .response;
  }

  /// Gives the address by which the game knows it, once a message has gone there and back.
  Address echo_through(std::unique_ptr<transport::Socket> socket, const Address& server) {
    transport::Dialler dialler(std::move(socket), transport::real_clock(), server,
                               transport::KeyPair::generate());
    const std::string message(5000, 'm');
    Address seen;
    for (bool sent = false; dialler.state() != transport::Dialler::State::kClosed;) {
      for (const transport::ListenerEvent& event : listener.poll()) {
        if (event.type != transport::ListenerEventType::kMessage) continue;
        seen = listener.address(event.connection);
        listener.send(event.connection, event.data, event.delivery);
      }
      listener.flush();
      for (const transport::Message& echo : dialler.poll())
        if (echo.data == message) return seen;
      if (dialler.state() == transport::Dialler::State::kConnected && !std::exchange(sent, true))
        dialler.send(message, transport::Delivery::kReliable);
      dialler.flush();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
    ADD_FAILURE() << name(dialler.reason());
    return {};
  }

  Address echo_through_websocket(const std::string& headers) {
    return echo_through(std::make_unique<WebSocketClient>(port, headers),
                        {.carrier = transport::Carrier::kWebSocket});
  }

  testing::TempDir folder;
  Gateway gateway{transport::open_server_socket(Address::loopback())};
  transport::Listener listener{gateway.game_socket(), transport::real_clock(),
                               transport::KeyPair::generate()};
  std::uint16_t port = 0;
};

TEST_F(GatewayTest, ServesThePageCompressedAndCached) {
  serve();
  EXPECT_EQ(get("/?name=Ann").body, "the page");
  EXPECT_EQ(get("/client.wasm").body.size(), 1U << 20);
  http::HttpResponse packed = get("/client.wasm", {{"Accept-Encoding", "br, gzip"}});
  EXPECT_EQ(packed.body, "packed");
  EXPECT_EQ(packed.headers["content-type"], "application/wasm");
  EXPECT_EQ(get("/client.wasm", {{"If-None-Match", packed.headers["etag"]}}).status, 304);
  EXPECT_EQ(get("/%2e%2e%2findex.html").status, 404);
  EXPECT_THAT(get("/webrtc.json").body, HasSubstr("fingerprint"));
}

TEST_F(GatewayTest, NativeAndWebSocketPlayersShareOneSocket) {
  serve();
  const Address udp = listener.socket().local_address();
  EXPECT_EQ(echo_through(transport::open_client_socket(udp), udp).carrier,
            transport::Carrier::kUdp);
  EXPECT_EQ(echo_through_websocket("").carrier, transport::Carrier::kWebSocket);
}

TEST_F(GatewayTest, ATrustedProxyNamesThePlayer) {
  serve();
  EXPECT_EQ(echo_through_websocket("X-Forwarded-For: 192.0.2.66, 203.0.113.9\r\n").host(),
            "203.0.113.9");
  EXPECT_EQ(
      echo_through_websocket("X-Forwarded-For: 192.0.2.66\r\nX-Forwarded-For: 2001:db8::9\r\n")
          .host(),
      "2001:db8::9");
  EXPECT_EQ(echo_through_websocket("X-Forwarded-For: unknown\r\n").host(), "127.0.0.1");
}

TEST_F(GatewayTest, NoOneElseDoes) {
  serve("192.0.2.0/24");
  EXPECT_EQ(echo_through_websocket("X-Forwarded-For: 203.0.113.9\r\n").host(), "127.0.0.1");
}

TEST_F(GatewayTest, AnotherHostsPageGetsNoWebSocket) {
  serve();
  EXPECT_TRUE(WebSocketClient(port, "Origin: https://GAME.test:8443\r\n").accepted);
  EXPECT_FALSE(WebSocketClient(port, "Origin: http://other.test\r\n").accepted);
  EXPECT_FALSE(WebSocketClient(port, "Origin: null\r\n").accepted);
}

TEST_F(GatewayTest, AnOversizedMessageEndsAWebSocket) {
  serve();
  WebSocketClient client(port, "");
  client.send_message(std::string(1201, 'x'));
  while (client.tcp.read(-1)) {
  }
  EXPECT_THAT(client.tcp.input, HasSubstr("\x03\xF1")) << "1009, too big";
}

TEST_F(GatewayTest, IdleConnectionsAndSlowReadersStarveNoOne) {
  serve();
  std::list<TcpClient> idle;
  for (std::size_t i = 0; i < http::kMaxHttpConnections + 40; ++i)
    idle.emplace_back(port).write(i % 2 == 0 ? "GET /" : "GET /client.wasm HTTP/1.1\r\n\r\n");
  EXPECT_EQ(get("/").body, "the page");
  EXPECT_EQ(echo_through_websocket("").carrier, transport::Carrier::kWebSocket);
}

}  // namespace
}  // namespace pileup::web
