#pragma once

#include <memory>
#include <string>

#include "pileup/replay/frame.h"

namespace pileup::replay {

/// Turns frames into the bytes of a file. Each call appends whole blocks, or nothing, to `out`.
class Writer {
 public:
  Writer(const Header& header, std::string_view packed_level, std::string& out);
  ~Writer();

  /// Ticks must rise. It may add to the frame. Throws InputError if that is over a limit.
  void add(Frame& frame, std::string& out);
  void finish(std::string& out);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup::replay
