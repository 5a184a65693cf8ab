#include "pileup/replay/frame.h"

#include "varint.h"

namespace pileup::replay {

void Journals::add(std::string_view journal) { put_sized(journal, bytes_); }
std::string_view Journals::take(std::string_view& rest) { return take_sized(rest); }

void Frame::clear() {
  journals.clear();
  hashes.clear();
  sampled = true;
  events.clear();
  cars.clear();
  props.clear();
  impacts.clear();
}

}  // namespace pileup::replay
