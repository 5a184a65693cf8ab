#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bytes.h"

namespace pileup::transport {

/// Unreliable messages, end to end in one buffer that keeps its memory.
template <class Sender>
class MessageBatch {
 public:
  void add(Sender from, Bytes message) {
    slices_.push_back({from, message.size()});
    bytes_ += text_of(message);
  }
  void clear() {
    slices_.clear();
    bytes_.clear();
  }

  /// Calls `visit(sender, message)` in order. The messages last until the batch changes.
  template <class Visit>
  void for_each(Visit visit) const {
    std::string_view rest = bytes_;
    for (const Slice& slice : slices_) {
      visit(slice.from, rest.substr(0, slice.size));
      rest.remove_prefix(slice.size);
    }
  }

 private:
  struct Slice {
    Sender from;
    std::size_t size;
  };
  std::vector<Slice> slices_;
  std::string bytes_;
};

}  // namespace pileup::transport
