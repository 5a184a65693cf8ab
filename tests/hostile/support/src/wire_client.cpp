#include "pileup/testing/wire_client.h"

#include <utility>

namespace pileup::testing {

WireClient::WireClient(std::unique_ptr<transport::Socket> socket, const transport::Clock& clock,
                       const transport::Address& server, wire::Hello hello)
    : dialler(std::move(socket), clock, server, transport::KeyPair::generate()),
      hello_(std::move(hello)) {}

void WireClient::read() {
  for (const transport::Message& message : dialler.poll()) {
    heard.push_back({message.delivery, std::string(message.data)});
    if (message.delivery == transport::Delivery::kUnreliable) {
      decoder_.decode(message.data, snapshot_);
    } else {
      for (const wire::ServerEvent& event : wire::decode_server_message(message.data))
        answer(event);
    }
  }
  if (hello_ && dialler.state() == transport::Dialler::State::kConnected)
    send(*std::exchange(hello_, {}));
  dialler.flush();
}

void WireClient::answer(const wire::ServerEvent& event) {
  if (const auto* welcome = std::get_if<wire::Welcome>(&event))
    decoder_ = wire::SnapshotDecoder(60, (welcome->capabilities & wire::kCapabilityDamage) != 0);
  if (const auto* start = std::get_if<wire::WorldStart>(&event)) {
    world_ = *start;
    decoder_.start_world(world_.world);
    send(wire::LevelRequest{world_.level_hash});
  }
  const auto* piece = std::get_if<wire::LevelPiece>(&event);
  if (piece != nullptr && piece->offset + piece->data.size() == world_.level_bytes)
    send(wire::Ready{world_.world});
  joined |= std::holds_alternative<wire::Joined>(event);
}

void WireClient::drive(const Input& input) {
  std::string message;
  const std::vector inputs(4, input);
  wire::encode_inputs(acknowledges_snapshots ? decoder_.ack() : std::nullopt,
                      snapshot_.header.tick + 8, inputs, message);
  send_bytes(message, transport::Delivery::kUnreliable);
}

void WireClient::send(const wire::ClientMessage& message) {
  send_bytes(wire::encode(message), transport::Delivery::kReliable);
}

void WireClient::send_bytes(const std::string& bytes, transport::Delivery delivery) {
  said.push_back({delivery, bytes});
  dialler.send(bytes, delivery);
  dialler.flush();
}

}  // namespace pileup::testing
