#pragma once

#include <filesystem>
#include <memory>

#include "pileup/replay/frame.h"

namespace pileup::replay {

bool has_replay_signature(const std::filesystem::path& file);

/// Reads a file a block at a time. Whatever is wrong with it throws an InputError that names it.
class Reader {
 public:
  explicit Reader(const std::filesystem::path& file);
  ~Reader();

  const Header& header() const;
  /// Unpacks it anew at each call.
  Level read_level();
  /// Of the last frame that is whole.
  std::uint64_t last_tick() const;
  /// Whether it lacks its end, for a cut or for damage().
  bool cut_short() const;
  /// Empty, or where the blocks stop making sense. Damage inside a block shows when that is read.
  const std::string& damage() const;
  /// Reads the whole file, and throws if any of it is damaged. A cut is no damage.
  void check();

  /// The tick of the latest frame, no later than `tick`, at which reading can start.
  std::uint64_t key_before(std::uint64_t tick) const;
  /// Goes to that frame, which restates all that earlier ones told.
  void seek(std::uint64_t tick);
  /// Replaces `frame`. False at the end.
  bool next(Frame& frame);

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pileup::replay
