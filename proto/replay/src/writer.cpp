#include "pileup/replay/writer.h"

#include "blocks.h"
#include "frame_codec.h"
#include "pileup/physics/error.h"
#include "pileup/replay/replay_state.h"

namespace pileup::replay {
namespace {

/// A seek decodes at most this much, and a cut loses at most one block.
constexpr std::uint32_t kSecondsPerKey = 4;
constexpr std::uint32_t kBlocksPerSecond = 4;
constexpr std::size_t kFullBlockBytes = 4 << 20;

}  // namespace

struct Writer::Parts {
  void close_block(std::string& out) {
    if (!frames.empty()) put_checked_block(head, compress_block(frames), out);
    frames.clear();
  }

  int tick_rate = 0;
  std::uint64_t first_tick = 0;
  std::uint32_t next_key = 0;
  ReplayState state;
  FrameCodec codec;
  BlockHead head;
  std::string frames;
};

Writer::Writer(const Header& header, std::string_view packed_level, std::string& out)
    : parts_(std::make_unique<Parts>(Parts{header.tick_rate, header.first_tick})) {
  put_preamble(out);
  put_checked_block({BlockKind::kHeader}, compress_block(encode_header(header)), out);
  put_checked_block({BlockKind::kLevel}, packed_level, out);
}

Writer::~Writer() = default;

void Writer::add(Frame& frame, std::string& out) {
  Parts& parts = *parts_;
  if (frame.tick - parts.first_tick >= 1U << 31) throw InputError("the round is too long");
  const auto tick = static_cast<std::uint32_t>(frame.tick - parts.first_tick);
  const auto tick_rate = static_cast<std::uint32_t>(parts.tick_rate);

  parts.state.apply(frame, parts.tick_rate);
  const bool key = frame.sampled && tick >= parts.next_key;
  if (key) {
    parts.close_block(out);
    parts.next_key = tick + kSecondsPerKey * tick_rate;
    parts.codec = {};
    parts.state.restate(frame);
  }
  if (parts.frames.empty())
    parts.head = {.kind = key ? BlockKind::kKeyFrames : BlockKind::kFrames, .first = tick};
  parts.codec.encode(frame, parts.frames);
  parts.head.last = tick;
  if (tick - parts.head.first >= tick_rate / kBlocksPerSecond ||
      parts.frames.size() >= kFullBlockBytes)
    parts.close_block(out);
}

void Writer::finish(std::string& out) {
  parts_->close_block(out);
  put_checked_block({BlockKind::kEnd}, {}, out);
}

}  // namespace pileup::replay
