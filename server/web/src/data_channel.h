#pragma once

#include "dtls.h"
#include "pileup/transport/clock.h"

struct socket;

namespace pileup::web {

/// One unordered, unreliable WebRTC data channel, agreed beforehand as stream 0: an SCTP
/// association of usrsctp. That library's state is global, so one thread at a time has them all.
class DataChannel {
 public:
  /// Starts to connect. `transmit` gets the SCTP packets.
  explicit DataChannel(PacketSink transmit);
  ~DataChannel();
  DataChannel(const DataChannel&) = delete;
  DataChannel& operator=(const DataChannel&) = delete;

  /// Gives `take` the messages that are now whole. Those larger than a datagram are dropped.
  void receive(PacketBytes packet, const PacketSink& take);
  /// Dropped if the channel is not open, or too much waits.
  void send(PacketBytes message);

  /// For all channels.
  static void advance_timers(std::chrono::milliseconds elapsed);

 private:
  void* id_;  ///< Stands for its address. usrsctp may name it after the channel has gone.
  struct socket* socket_ = nullptr;
  bool in_oversized_message_ = false;
};

}  // namespace pileup::web
