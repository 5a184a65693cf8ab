// A native client's reliable messages.
#include "enet_host.h"
#include "stream_link.h"

namespace pileup::transport {
namespace {

constexpr int kServerMaxAhead = 4096;
constexpr std::size_t kMaxWaitingFromServer = 8 << 20;

class EnetClientLink final : public ReliableLink, private EnetHost::Owner {
 public:
  EnetClientLink(Time timeout, Transmit transmit)
      : transmit_(std::move(transmit)),
        link_{.rules = {PeerRole::kClient, kMaxReliableBytes, kServerMaxAhead},
              .timeout = timeout} {
    host_.dial(link_);
  }

  bool deliver(Bytes datagram, Time) override { return host_.deliver(link_, datagram); }
  std::span<const std::string_view> service(Time now) override {
    views_.clear();
    messages_.clear();
    host_.service(now);
    return views_;
  }
  void send(std::string_view message) override { host_.send(link_, message); }
  void flush(Time now) override { host_.flush(now); }

  bool has_opened() const override { return opened_; }
  bool is_lost() const override { return lost_; }
  std::size_t backlog() const override { return link_.backlog; }
  float round_trip_ms() const override { return EnetHost::round_trip_ms(link_); }

 private:
  void transmit(std::uint32_t, Bytes datagram) override { transmit_(datagram); }
  void on_connected(std::uint32_t) override { opened_ = true; }
  void on_message(std::uint32_t, EnetMessage message) override {
    views_.push_back(data_of(messages_.emplace_back(std::move(message))));
  }
  void on_lost(std::uint32_t) override { lost_ = true; }

  Transmit transmit_;
  EnetLink link_;
  EnetHost host_{*this, 1, kMaxWaitingFromServer};
  std::vector<EnetMessage> messages_;
  std::vector<std::string_view> views_;
  bool opened_ = false, lost_ = false;
};

}  // namespace

std::unique_ptr<ReliableLink> dial_link(Carrier carrier, Time timeout,
                                        ReliableLink::Transmit transmit) {
  if (carrier == Carrier::kUdp)
    return std::make_unique<EnetClientLink>(timeout, std::move(transmit));
  return std::make_unique<StreamLink>(carrier, kMaxReliableBytes, timeout, std::move(transmit),
                                      kMaxWindowBytes);
}

}  // namespace pileup::transport
