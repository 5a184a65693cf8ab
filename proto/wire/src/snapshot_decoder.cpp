#include "snapshot_reader.h"

namespace pileup::wire {

SnapshotDecoder::SnapshotDecoder(int tick_rate, bool damage) {
  if (tick_rate < 1 || tick_rate > 1000) throw InputError("the tick rate is out of range");
  reader_ = std::make_unique<SnapshotReader>(tick_rate, damage, 0);
}
SnapshotDecoder::~SnapshotDecoder() = default;
SnapshotDecoder::SnapshotDecoder(SnapshotDecoder&&) noexcept = default;
SnapshotDecoder& SnapshotDecoder::operator=(SnapshotDecoder&&) noexcept = default;

void SnapshotDecoder::start_world(std::uint32_t world) { *reader_ = reader_->for_world(world); }

bool SnapshotDecoder::decode(std::string_view message, Snapshot& snapshot) {
  const std::optional<std::string_view> body = open_envelope(message);
  return body && reader_->decode(*body, snapshot);
}

bool SnapshotDecoder::skim(std::string_view message, Snapshot& snapshot) {
  const std::optional<std::string_view> body = open_envelope(message);
  return body && reader_->skim(*body, snapshot);
}

std::optional<SnapshotAck> SnapshotDecoder::ack() const { return reader_->ack(); }

}  // namespace pileup::wire
