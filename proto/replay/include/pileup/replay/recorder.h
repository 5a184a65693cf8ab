#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "pileup/replay/frame.h"

namespace pileup::replay {

/// Writes replay files on a thread of its own. No call but the destructor waits for the disk.
class Recorder {
 public:
  /// One file takes at most a quarter of the quota, and older ones are deleted to make that room.
  Recorder(std::filesystem::path folder, std::uint64_t quota_bytes);
  ~Recorder();

  /// Ends any open file and starts one whose name holds the time and `label`.
  void begin(Header header, std::shared_ptr<const std::string> packed_level, std::string label);
  /// Takes the frame, and leaves an empty one with memory to reuse. Returns false if the file has
  /// ended: it is full, it cannot be written, or too many frames wait.
  bool add(Frame& frame);
  void end();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup::replay
