#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "pileup/replay/frame.h"

namespace pileup::replay {

/// Cars, props and impacts are tables of whole numbers, each coded against the frame before. Use
/// one codec for writing or for reading, and a new one from each key frame.
class FrameCodec {
 public:
  /// Neither touches Frame::tick, which follows from the count of hashes.
  void encode(const Frame& frame, std::string& out);
  /// Takes one frame off `rest`. Throws InputError.
  void decode(std::string_view& rest, Frame& frame);

 private:
  using CellTable = std::vector<std::uint32_t>;
  CellTable cars_;
  CellTable props_;
  CellTable impacts_;
};

}  // namespace pileup::replay
