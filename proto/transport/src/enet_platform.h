// What ENet takes for a socket and a clock. It never touches the system's.
#pragma once

#include <enet/enet.h>

#include <span>

#include "pileup/transport/clock.h"

namespace pileup::transport {

class EnetWire {
 public:
  /// Returns the size, or -1 if nothing waits.
  virtual int wire_receive(ENetAddress& from, const ENetBuffer& buffer) = 0;
  virtual void wire_send(const ENetAddress& to, std::span<const ENetBuffer> pieces) = 0;

 protected:
  ~EnetWire() = default;
};

/// Gives ENet a pooled allocator, once.
void start_enet();
/// Sets what this thread's next calls into ENet see, and returns ENet's reading of the time.
enet_uint32 enter_enet(EnetWire& wire, Time now);

}  // namespace pileup::transport
