#pragma once

#include <memory>

namespace pileup {

/// What the clients of one thread share: the network, its clock and one copy of each level.
class Hub {
 public:
  Hub();
  ~Hub();
  Hub(const Hub&) = delete;
  Hub& operator=(const Hub&) = delete;

  /// Seconds on a clock that never goes back.
  double now() const;

  /// Not part of the kit: on a given network, such as a simulated one.
  struct Parts;
  explicit Hub(std::unique_ptr<Parts> parts);

 private:
  friend class Client;
  friend class ServerFinder;
  Parts& parts() { return *parts_; }

  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup
