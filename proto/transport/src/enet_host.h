#pragma once

#include <memory>
#include <vector>

#include "enet_filter.h"
#include "enet_platform.h"

namespace pileup::transport {

/// One connection as its host knows it. It must not move, and must be released before it ends.
struct EnetLink {
  std::uint32_t number = 0;  ///< Stands for its address, so ENet never sees one change.
  EnetRules rules;
  Time timeout{};

  ENetPeer* peer = nullptr;
  bool has_opened = false;
  std::size_t backlog = 0;  ///< Reliable bytes not yet acknowledged, plus 64 a message.
};

/// Holds a received message.
struct EnetPacketDeleter {
  void operator()(ENetPacket* packet) const { enet_packet_destroy(packet); }
};
using EnetMessage = std::unique_ptr<ENetPacket, EnetPacketDeleter>;

inline std::string_view data_of(const EnetMessage& message) {
  return text_of({message->data, message->dataLength});
}

/// An ENet host that takes and gives plain datagrams, in place of using a socket. It carries only
/// reliable messages: its queues cost an unreliable one more than encryption does.
class EnetHost final : private EnetWire {
 public:
  /// None of these may call back into the host.
  class Owner {
   public:
    virtual void transmit(std::uint32_t link, Bytes datagram) = 0;
    virtual void on_connected(std::uint32_t link) = 0;
    virtual void on_message(std::uint32_t link, EnetMessage message) = 0;
    /// The other end has acknowledged nothing for too long.
    virtual void on_lost(std::uint32_t link) = 0;

   protected:
    ~Owner() = default;
  };

  /// `max_waiting_bytes` bounds each link's received messages that wait for a lost one.
  EnetHost(Owner& owner, std::size_t capacity, std::size_t max_waiting_bytes);
  ~EnetHost();
  EnetHost(const EnetHost&) = delete;
  EnetHost& operator=(const EnetHost&) = delete;

  bool empty() const { return link_count_ == 0; }
  bool full() const { return link_count_ == host_->peerCount; }
  /// Keeps a slot for a link that will connect to this host.
  void expect() { ++link_count_; }
  void dial(EnetLink& link);
  void release(EnetLink& link);

  /// Keeps a datagram for service(). False if the sender broke the rules.
  bool deliver(EnetLink& link, Bytes datagram);
  /// Resends, then reads all that was delivered. Acknowledgements wait for flush(), or the next
  /// call, so that they can share a datagram with an answer.
  void service(Time now);
  void send(EnetLink& link, std::string_view message);
  void flush(Time now);

  /// ENet's own limit of 64 KiB binds only the sender, so any receiver takes more.
  static void set_window(const EnetLink& link, std::size_t bytes);
  static float round_trip_ms(const EnetLink& link);

 private:
  struct Arrival {
    EnetLink* link;  ///< Null once released.
    std::size_t offset;
    std::size_t size;
  };

  int wire_receive(ENetAddress& from, const ENetBuffer& buffer) override;
  void wire_send(const ENetAddress& to, std::span<const ENetBuffer> pieces) override;
  void report(const ENetEvent& event);
  void settle(EnetLink& link);

  Owner& owner_;
  ENetHost* host_;
  std::size_t link_count_ = 0;
  std::vector<Arrival> arrivals_;
  std::vector<std::uint8_t> arrival_bytes_;
  std::size_t next_arrival_ = 0;
  bool may_have_output_ = false;
  Time next_service_{};
};

}  // namespace pileup::transport
