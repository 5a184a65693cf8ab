// Datagrams before and after the handshake, and the texts that name keys and addresses.
#include "handshaker.h"
#include "parts.h"
#include "pileup/base/text.h"
#include "pileup/testing/raw_client.h"
#include "pileup/transport/dialler.h"
#include "pileup/transport/simulation.h"
#include "pileup/transport/ticket.h"

namespace pileup::fuzz {
namespace {

const transport::KeyPair& fixed_keys() {
  static const transport::KeyPair keys = transport::KeyPair::from_secret({1});
  return keys;
}

/// The high bits of an action let up to 1.2 s pass.
transport::Time pause_of(const Step& step) {
  return std::chrono::milliseconds(1 + (step.action >> 2) * 19);
}

transport::PacketType sealed_type_of(const Step& step) {
  return static_cast<transport::PacketType>(static_cast<int>(transport::PacketType::kEnet) +
                                            step.action % 4 % 3);
}

void echo_messages(transport::Listener& listener) {
  for (const transport::ListenerEvent& event : listener.poll()) {
    if (event.type == transport::ListenerEventType::kDisconnected)
      require(is_plain_text(event.data), "a reason is plain text");
    if (event.type == transport::ListenerEventType::kMessage)
      listener.send(event.connection, event.data, transport::Delivery::kReliable);
  }
  listener.flush();
}

/// A real listener and dialler shake hands, while the input damages their datagrams and adds
/// others.
void run_handshake(std::string_view input) {
  transport::SimulatedNetwork network;
  transport::Listener listener(network.open(), network.clock(), fixed_keys());
  const transport::Address server = listener.socket().local_address();
  transport::Dialler dialler(network.open(), network.clock(), server, fixed_keys());
  const transport::Address client = dialler.socket().local_address();
  const transport::Address stranger = transport::Address::v4(203, 0, 113, 1, 9);
  transport::StatusQuery query(network.open(stranger), network.clock());

  std::string_view damage;
  std::size_t allowance = 0;
  network.tap = [&](const transport::Address&, transport::Datagram& datagram) {
    if (datagram.peer == stranger) {
      require(datagram.size <= allowance, "no answer is larger than its request");
      allowance -= datagram.size;
    }
    for (std::size_t i = 0; i < std::min<std::size_t>(damage.size(), datagram.size); ++i)
      datagram.data[i] ^= static_cast<std::uint8_t>(damage[i]);
    if (!damage.empty() && damage.size() < datagram.size && damage.back() == '!')
      datagram.size = static_cast<std::uint16_t>(damage.size());
    damage = {};
    return true;
  };
  for (const Step& step : steps_of(input)) {
    const int kind = step.action % 4;
    if (kind == 0) damage = step.data;
    if (kind == 1) network.inject(client, testing::datagram_to(server, step.data));
    if (kind == 2) network.inject(stranger, testing::datagram_to(server, step.data));
    if (kind == 3) {
      for (const transport::Address& to : {client, stranger})
        network.inject(server, testing::datagram_to(to, step.data));
    }
    allowance = kind == 2 ? step.data.size() : 0;
    network.advance(pause_of(step));
    echo_messages(listener);
    dialler.poll();
    for (const transport::StatusReply& found : query.poll())
      require(is_plain_text(found.status.name), "a status is plain text");
  }
  require(dialler.server_key() == transport::PublicKey{} ||
              dialler.server_key() == fixed_keys().public_key,
          "a server's key cannot be faked");
}

Seeds handshake_seeds() {
  std::array<transport::Datagram, 3> datagrams;
  transport::write_connect_request(datagrams[0], {});
  transport::write_status_question(datagrams[1], 1);
  transport::write_status_answer(datagrams[2], 1, {"name", "level", "mode"});
  const std::string quiet = step(0) + step(0) + step(0) + step(0) + step(0);
  Seeds seeds{quiet, step(0) + step(0, "abcdefghijklmnop") + step(64) + quiet};
  for (const transport::Datagram& datagram : datagrams)
    for (const int action : {2, 3})
      seeds.push_back(step(action, transport::text_of(datagram.bytes())));
  return seeds;
}

/// A client that has joined seals whatever the input says.
void run_sealed_to_server(std::string_view input) {
  transport::SimulatedNetwork network;
  transport::Listener listener(network.open(), network.clock(), fixed_keys());
  testing::RawClient client(network.open(), listener.socket().local_address(),
                            testing::RawClient::Stage::kConnected, {}, fixed_keys());
  for (int i = 0; i < 4; ++i) {
    client.poll();
    echo_messages(listener);
  }
  require(client.stage() == testing::RawClient::Stage::kConnected, "a client can join");
  for (const Step& step : steps_of(input)) {
    if (step.action % 4 == 3) {
      client.send_commands(step.data);
    } else {
      client.send_sealed(sealed_type_of(step), step.data);
    }
    network.advance(pause_of(step));
    echo_messages(listener);
  }
}

/// A server that has proven its key seals whatever the input says.
void run_sealed_to_client(std::string_view input) {
  transport::SimulatedNetwork network;
  const auto socket = network.open();
  const transport::ListenerLimits limits;
  transport::ListenerStats stats;
  transport::SendQueue send_queue(*socket, stats.traffic, 1);
  transport::Handshaker handshaker(fixed_keys(), limits, stats, send_queue);
  transport::Dialler dialler(network.open(), network.clock(), socket->local_address(),
                             fixed_keys());

  transport::Datagram datagram;
  for (int i = 0; i < 2 && socket->receive({&datagram, 1}) == 1; ++i) {
    handshaker.answer_connect_request(datagram, network.clock().now());
    send_queue.flush();
    dialler.poll();
  }
  socket->receive({&datagram, 1});
  const transport::Handshaker::NewClient client =
      handshaker.finish(datagram, network.clock().now()).value();
  transport::PacketCipher cipher(transport::PeerRole::kServer, client.id, client.keys);
  const auto send = [&](transport::PacketType type, std::string_view payload) {
    cipher.seal(type, transport::bytes_of(payload.substr(0, transport::kMaxSealedPayload)),
                send_queue.next(datagram.peer));
    send_queue.flush();
    dialler.poll();
  };

  // ENet's VERIFY_CONNECT is its CONNECT with another number, and without the last 4 bytes.
  socket->receive({&datagram, 1});
  transport::PacketCipher::Plaintext plain;
  std::string verify(transport::text_of(cipher.open(datagram, plain).payload.first(48)));
  verify.replace(0, 12, std::string_view("\x80\0\0\0\x83\xFF\0\x01\0\0\0\0", 12));
  send(transport::PacketType::kEnet, verify);
  require(dialler.state() == transport::Dialler::State::kConnected, "a client can join");

  for (const Step& step : steps_of(input)) {
    network.advance(pause_of(step));
    dialler.send(step.data, transport::Delivery::kReliable);
    send(sealed_type_of(step), (step.action % 4 == 3 ? verify.substr(0, 4) : "").append(step.data));
  }
  require(is_plain_text(dialler.reason_text()), "a reason is plain text");
}

Seeds sealed_seeds() {
  const std::string close =
      transport::write_control({transport::ControlType::kClose, transport::Reason::kLeft, "bye"});
  const std::string acknowledge("\x01\0\0\x01\0\x01\0\0", 8);
  return {step(3, testing::enet_reliable(2, "b")) + step(3, testing::enet_reliable(1, "a")) +
              step(3, acknowledge) + step(2, "input") + step(1, close),
          step(3, testing::enet_fragment(2, 1, 1160, 1150, "0123456789")) +
              step(3, testing::enet_fragment(2, 0, 1160, 0, std::string(1150, 'x'))),
          step(3, testing::enet_bandwidth_limit(1)) + step(0, testing::enet_connect({})) +
              step(1, transport::write_control({.type = transport::ControlType::kChallenge}))};
}

void run_identity(std::string_view input) {
  require(plain_text(input, 40).size() <= 40 && is_plain_text(plain_text(input, 40)),
          "any text can be made plain");
  transport::check_ticket(input, std::array{fixed_keys().public_key}, {}, {}, 0);
  if (input.starts_with("pileup1")) {
    transport::read_ticket(input);
  } else if (input.starts_with("pileup-")) {
    transport::parse_key_file(input, "key");
  } else if (input.find('/') != std::string_view::npos) {
    const transport::AddressRange range = transport::AddressRange::parse(input);
    require(transport::AddressRange::parse(range.text()) == range, "a range reads back");
  } else {
    const transport::Address address = transport::parse_address(input);
    require(transport::parse_address(address.text()) == address, "an address reads back");
  }
}

Seeds identity_seeds() {
  return {"192.0.2.1:80",  "[fe80::1%2]:7454", transport::key_file_text(fixed_keys()),
          "2001:db8::/32", "192.0.2.0/24",     transport::mint_ticket({}, fixed_keys())};
}

}  // namespace

std::vector<Target> transport_targets() {
  return {{"handshake", run_handshake, handshake_seeds},
          {"sealed_to_server", run_sealed_to_server, sealed_seeds},
          {"sealed_to_client", run_sealed_to_client, sealed_seeds},
          {"identity", run_identity, identity_seeds}};
}

}  // namespace pileup::fuzz
