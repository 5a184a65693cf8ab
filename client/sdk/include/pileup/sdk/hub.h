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

  /// Opaque outside the library and its tests.
  struct Parts;
  explicit Hub(std::unique_ptr<Parts> parts);
  Parts& parts() { return *parts_; }

 private:
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup
