#include "enet_host.h"

#include <new>

namespace pileup::transport {
namespace {

constexpr std::size_t kBacklogBytesPerMessage = 64;
/// A client shows its round trip to the player, so it measures more often.
constexpr enet_uint32 kClientPingIntervalMs = 1000;
constexpr enet_uint32 kServerPingIntervalMs = 2000;
/// How often a host with nothing to read or send is scanned for its timers.
constexpr Time kIdleServiceInterval = std::chrono::milliseconds(50);
/// ENet resends after the round trip plus four times its variance, and before it reads what has
/// come. On a steady link that would send everything twice.
constexpr enet_uint32 kLeastVarianceMs = 15;

/// ENet frees a slot by itself when a connect times out, and may have given it to another link.
ENetPeer* live_peer(const EnetLink& link) {
  const bool live = link.peer != nullptr && link.peer->state != ENET_PEER_STATE_DISCONNECTED &&
                    link.peer->address.host == link.number;
  return live ? link.peer : nullptr;
}

void adopt_peer(EnetLink& link, ENetPeer& peer) {
  link.peer = &peer;
  // The throttle closes whenever the round trip rises. The server controls its own rate.
  peer.packetThrottleDeceleration = 0;
  const auto timeout_ms = static_cast<enet_uint32>(link.timeout / std::chrono::milliseconds(1));
  enet_peer_timeout(&peer, 0, timeout_ms, timeout_ms);
  enet_peer_ping_interval(
      &peer, link.rules.role == PeerRole::kClient ? kClientPingIntervalMs : kServerPingIntervalMs);
}

/// ENet doubles its wait for ever, and looks at the timeout only when the wait is over. A link
/// would take as long to recover as it was down, and twice the timeout to end.
void limit_backoff(ENetPeer& peer) {
  if (peer.earliestTimeout == 0) return;
  const enet_uint32 longest_ms = 500 + 2 * peer.roundTripTime;
  for (ENetListIterator node = enet_list_begin(&peer.sentReliableCommands);
       node != enet_list_end(&peer.sentReliableCommands); node = enet_list_next(node)) {
    auto& command = *reinterpret_cast<ENetOutgoingCommand*>(node);
    if (command.roundTripTimeout <= longest_ms) continue;
    command.roundTripTimeout = longest_ms;
    peer.nextTimeout = command.sentTime;
  }
}

void shrink_backlog(ENetPacket* packet) {
  static_cast<EnetLink*>(packet->userData)->backlog -= packet->dataLength + kBacklogBytesPerMessage;
}

}  // namespace

EnetHost::EnetHost(Owner& owner, std::size_t capacity, std::size_t max_waiting_bytes)
    : owner_(owner) {
  start_enet();
  host_ = enet_host_create(nullptr, capacity, 1, 0, 0);
  if (host_ == nullptr) throw std::bad_alloc();
  host_->mtu = kEnetMtu;
  host_->maximumPacketSize = kMaxReliableBytes;
  host_->maximumWaitingData = max_waiting_bytes;
}

EnetHost::~EnetHost() { enet_host_destroy(host_); }

void EnetHost::dial(EnetLink& link) {
  const ENetAddress address{.host = link.number};
  host_->peers[0].mtu = kEnetMtu;
  host_->peers[0].packetThrottleDeceleration = 0;  // Before the connect command repeats it.
  ENetPeer* peer = enet_host_connect(host_, &address, 1, 0);
  if (peer == nullptr) throw std::bad_alloc();
  adopt_peer(link, *peer);
  link.has_opened = may_have_output_ = true;
  ++link_count_;
}

void EnetHost::release(EnetLink& link) {
  if (ENetPeer* peer = live_peer(link)) enet_peer_reset(peer);
  link.peer = nullptr;
  for (Arrival& arrival : arrivals_)
    if (arrival.link == &link) arrival.link = nullptr;
  --link_count_;
}

bool EnetHost::deliver(EnetLink& link, Bytes datagram) {
  EnetPeerView view{.may_connect = !link.has_opened};
  if (const ENetPeer* peer = live_peer(link)) {
    view.peer_id = peer->incomingPeerID;
    view.last_delivered = peer->channels[0].incomingReliableSequenceNumber;
  }
  const std::size_t offset = arrival_bytes_.size();
  arrival_bytes_.resize(offset + datagram.size());
  const EnetFiltered kept =
      filter_enet(datagram, link.rules, view, std::span(arrival_bytes_).subspan(offset));
  arrival_bytes_.resize(offset + kept.size);
  if (kept.size > 0) arrivals_.push_back({&link, offset, kept.size});
  link.has_opened |= kept.connects;
  return !kept.broke_rules;
}

void EnetHost::service(Time now) {
  if (now >= next_service_) {
    next_service_ = now + kIdleServiceInterval;
    for (ENetPeer& peer : std::span(host_->peers, host_->peerCount)) limit_backoff(peer);
  } else if (arrivals_.empty() && !may_have_output_) {
    return;
  }
  // One call reads at most 256 datagrams, and returns early with a connect or a timeout.
  for (bool more = true; more;) {
    // Else ENet shares out bandwidth each second, and tells every peer when one comes or goes.
    host_->bandwidthThrottleEpoch = enter_enet(*this, now);
    ENetEvent event;
    const bool interrupted = enet_host_service(host_, &event, 0) > 0;
    if (interrupted) report(event);
    while (enet_host_check_events(host_, &event) > 0) report(event);
    more = interrupted || next_arrival_ < arrivals_.size();
  }
  for (const Arrival& arrival : arrivals_)
    if (arrival.link != nullptr) settle(*arrival.link);
  may_have_output_ = !arrivals_.empty();
  arrivals_.clear();
  arrival_bytes_.clear();
  next_arrival_ = 0;
}

void EnetHost::settle(EnetLink& link) {
  if (link.peer == nullptr) {
    for (ENetPeer& peer : std::span(host_->peers, host_->peerCount))
      if (peer.state != ENET_PEER_STATE_DISCONNECTED && peer.address.host == link.number)
        adopt_peer(link, peer);
  }
  if (ENetPeer* peer = live_peer(link))
    peer->roundTripTimeVariance = std::max(peer->roundTripTimeVariance, kLeastVarianceMs);
}

void EnetHost::report(const ENetEvent& event) {
  const std::uint32_t link = event.peer->address.host;
  switch (event.type) {
    case ENET_EVENT_TYPE_CONNECT: return owner_.on_connected(link);
    case ENET_EVENT_TYPE_RECEIVE: return owner_.on_message(link, EnetMessage(event.packet));
    case ENET_EVENT_TYPE_DISCONNECT: return owner_.on_lost(link);
    case ENET_EVENT_TYPE_NONE: return;
  }
}

void EnetHost::send(EnetLink& link, std::string_view message) {
  ENetPeer* peer = live_peer(link);
  if (peer == nullptr) return;
  ENetPacket* packet =
      enet_packet_create(message.data(), message.size(), ENET_PACKET_FLAG_RELIABLE);
  if (packet == nullptr) throw std::bad_alloc();
  link.backlog += message.size() + kBacklogBytesPerMessage;
  packet->userData = &link;
  packet->freeCallback = shrink_backlog;
  if (enet_peer_send(peer, 0, packet) < 0) enet_packet_destroy(packet);
  may_have_output_ = true;
}

void EnetHost::flush(Time now) {
  if (!may_have_output_) return;
  may_have_output_ = false;
  enter_enet(*this, now);
  enet_host_flush(host_);
}

void EnetHost::set_window(const EnetLink& link, std::size_t bytes) {
  ENetPeer* peer = live_peer(link);
  if (peer == nullptr) return;
  peer->windowSize = static_cast<enet_uint32>(bytes);
  // A full window waits in a slow link's queue, which must not be taken for loss.
  peer->roundTripTimeVariance = std::max(peer->roundTripTimeVariance, peer->roundTripTime / 4);
}

float EnetHost::round_trip_ms(const EnetLink& link) {
  const ENetPeer* peer = live_peer(link);
  return peer != nullptr && peer->lastReceiveTime != 0 ? static_cast<float>(peer->roundTripTime)
                                                       : 0;
}

int EnetHost::wire_receive(ENetAddress& from, const ENetBuffer& buffer) {
  while (next_arrival_ < arrivals_.size()) {
    const Arrival& arrival = arrivals_[next_arrival_++];
    if (arrival.link == nullptr) continue;
    from = {.host = arrival.link->number};
    std::copy_n(arrival_bytes_.data() + arrival.offset, arrival.size,
                static_cast<std::uint8_t*>(buffer.data));
    return static_cast<int>(arrival.size);
  }
  return -1;  // With 0, ENet would scan every peer again and send each acknowledgement alone.
}

void EnetHost::wire_send(const ENetAddress& to, std::span<const ENetBuffer> pieces) {
  std::array<std::uint8_t, kEnetMtu> datagram;
  ByteWriter writer(datagram);
  for (const ENetBuffer& piece : pieces) {
    if (writer.size() + piece.dataLength > datagram.size()) return;
    writer.bytes({static_cast<const std::uint8_t*>(piece.data), piece.dataLength});
  }
  owner_.transmit(to.host, writer.written());
}

}  // namespace pileup::transport
