#include "reliable_link.h"

#include <fmt/format.h>

#include <stdexcept>

namespace pileup::transport {

void check_message_size(std::string_view message, Delivery delivery) {
  const std::size_t limit =
      delivery == Delivery::kReliable ? kMaxReliableBytes : kMaxUnreliableBytes;
  if (message.size() > limit) {
    throw std::length_error(
        fmt::format("a message of {} bytes is over the limit of {}", message.size(), limit));
  }
}

}  // namespace pileup::transport
