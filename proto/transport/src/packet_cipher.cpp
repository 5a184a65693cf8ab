#include "packet_cipher.h"

namespace pileup::transport {

PacketCipher::PacketCipher(PeerRole role, WireId id, const SessionKeys& keys)
    : role_(role),
      id_(id),
      sending_key_(role == PeerRole::kClient ? keys.to_server : keys.to_client),
      receiving_key_(role == PeerRole::kClient ? keys.to_client : keys.to_server) {}

void PacketCipher::seal(PacketType type, Bytes payload, Datagram& out) {
  ByteWriter header(out.data);
  header.number(static_cast<std::uint8_t>(type), 1);
  if (role_ == PeerRole::kClient) header.number(id_, kWireIdBytes);
  header.number(next_sent_, 2);
  encrypt(sending_key_, next_sent_++, header.written(), payload, out.data.data() + header.size());
  out.size = static_cast<std::uint16_t>(header.size() + payload.size() + kTagBytes);
  ++traffic_.datagrams_sent;
  traffic_.bytes_sent += out.size;
}

PacketCipher::Opened PacketCipher::open(const Datagram& datagram, Plaintext& buffer) {
  ByteReader reader(datagram.bytes());
  reader.bytes(role_ == PeerRole::kServer ? 1 + kWireIdBytes : 1);
  // Only the low 16 bits travel; the counter is the nearest one that has them.
  const auto step = static_cast<std::int16_t>(reader.number(2) - next_expected_);
  const Bytes sealed = reader.rest();
  if (!reader.ok()) return {OpenStatus::kForged};

  const std::uint64_t counter = next_expected_ + static_cast<std::uint64_t>(step);
  if (step < 0) {
    const auto age = static_cast<std::uint64_t>(-step);
    if (age > std::min(kWindow, next_expected_) || seen_[counter % kWindow])
      return {OpenStatus::kReplayed};
  }
  const Bytes header = datagram.bytes().first(datagram.size - sealed.size());
  if (!decrypt(receiving_key_, counter, header, sealed, buffer.data()))
    return {OpenStatus::kForged};

  accept(counter);
  ++traffic_.datagrams_received;
  traffic_.bytes_received += datagram.size;
  return {OpenStatus::kAuthentic, {buffer.data(), sealed.size() - kTagBytes}};
}

void PacketCipher::accept(std::uint64_t counter) {
  if (counter >= next_expected_) {
    const std::uint64_t skipped = std::min(counter - next_expected_, kWindow);
    for (std::uint64_t i = 1; i <= skipped; ++i) seen_[(counter - i) % kWindow] = false;
    next_expected_ = counter + 1;
    recently_expected_ += static_cast<float>(skipped + 1);
  }
  seen_[counter % kWindow] = true;
  recently_received_ += 1;
  if (recently_expected_ > 256) {
    recently_expected_ /= 2;
    recently_received_ /= 2;
  }
}

float PacketCipher::loss() const {
  return recently_received_ < recently_expected_ ? 1 - recently_received_ / recently_expected_ : 0;
}

}  // namespace pileup::transport
