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
    entries_.push_back({from, message.size()});
    bytes_ += text_of(message);
  }
  void clear() {
    entries_.clear();
    bytes_.clear();
  }

  /// Calls `visit(sender, message)` in order. The messages last until the batch changes.
  template <class Visit>
  void for_each(Visit visit) const {
    std::string_view rest = bytes_;
    for (const Entry& entry : entries_) {
      visit(entry.from, rest.substr(0, entry.size));
      rest.remove_prefix(entry.size);
    }
  }

 private:
  struct Entry {
    Sender from;
    std::size_t size;
  };
  std::vector<Entry> entries_;
  std::string bytes_;
};

}  // namespace pileup::transport
