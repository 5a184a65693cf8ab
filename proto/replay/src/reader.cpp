#include "pileup/replay/reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <optional>

#include "blocks.h"
#include "frame_codec.h"
#include "varint.h"

namespace pileup::replay {
namespace {

constexpr std::size_t kMaxBlocks = 1 << 22;

std::string damage_at(std::uint64_t offset) {
  return fmt::format("the replay is damaged, in the block at byte {}", offset);
}

}  // namespace

bool has_replay_signature(const std::filesystem::path& file) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored)) return false;
  std::string start(kSignature.size(), '\0');
  std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start));
  return start == kSignature;
}

class Reader::Parts {
 public:
  struct IndexedBlock {
    BlockHead head;
    std::uint64_t offset = 0;               ///< Of its body.
    std::optional<std::uint32_t> checksum;  ///< Of its body. Files of release 1.0 have none.
  };

  explicit Parts(std::filesystem::path path) : path_(std::move(path)) {
    naming_the_file([&] { open(); });
  }

  template <class Work>
  auto naming_the_file(Work work) const -> decltype(work()) {
    try {
      return work();
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", path_.string(), error.what()));
    }
  }

  std::string read_body(const IndexedBlock& block, std::size_t most = kMaxBlockBytes) {
    if (block.head.size > most) throw InputError("a block is too large");
    std::string body = read_at(block.offset, block.head.size);
    if (block.checksum && *block.checksum != body_checksum(body))
      throw InputError(damage_at(block.offset));
    return body;
  }

  void check() {
    read_body(level, wire::kMaxPackedLevelBytes);
    for (const IndexedBlock& block : blocks) {
      const std::string body = read_body(block);
      if (!block.checksum) decompress_block(body);
    }
    if (!damage.empty()) throw InputError(damage);
  }

  std::size_t key_block(std::uint64_t tick) const {
    const auto after = std::partition_point(keys_.begin() + 1, keys_.end(), [&](std::size_t key) {
      return header.first_tick + blocks[key].head.first <= tick;
    });
    return *(after - 1);
  }

  void seek(std::uint64_t tick) {
    next_block_ = key_block(tick);
    rest_ = {};
  }

  bool next(Frame& frame) {
    const bool starts_block = rest_.empty();
    if (starts_block) {
      if (next_block_ == blocks.size()) return false;
      plain_ = decompress_block(read_body(blocks[next_block_]));
      rest_ = plain_;
      if (blocks[next_block_++].head.kind == BlockKind::kKeyFrames) codec_ = {};
    }
    const BlockHead& head = blocks[next_block_ - 1].head;
    codec_.decode(rest_, frame);
    tick_ = starts_block ? head.first : tick_ + frame.hashes.size();
    if (tick_ > head.last || rest_.empty() != (tick_ == head.last))
      throw InputError("a block's ticks do not add up");
    frame.tick = header.first_tick + tick_;
    return true;
  }

  Header header;
  IndexedBlock level;
  std::vector<IndexedBlock> blocks;  ///< Of frames.
  bool cut_short = true;
  std::string damage;

 private:
  std::string read_at(std::uint64_t offset, std::size_t size) {
    std::string bytes(size, '\0');
    file_.clear();
    if (!file_.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)))
      throw InputError("cannot be read");
    return bytes;
  }

  void open() {
    std::error_code error;
    const std::uint64_t size = std::filesystem::file_size(path_, error);
    if (error) throw InputError(error.message());
    file_.open(path_, std::ios::binary);
    if (!file_) throw InputError(std::strerror(errno));
    const std::string preamble = size >= kPreambleBytes ? read_at(0, kPreambleBytes) : "";
    std::string expected;
    put_preamble(expected);
    if (preamble != expected && size >= kPreambleBytes + 2 * kBlockHeadBytes &&
        read_checked_head(kPreambleBytes))
      throw InputError(damage_at(0));
    if (!preamble.starts_with(kSignature)) throw InputError("not a Pileup replay");
    std::string_view rest = std::string_view(preamble).substr(kSignature.size());
    if (const std::uint64_t version = take_fixed(rest, 4); version != kFormatVersion) {
      throw InputError(fmt::format("a replay of format {}; this version of Pileup reads format {}",
                                   version, kFormatVersion));
    }
    const IndexedBlock header_block = scan(size);
    if (header_block.offset == 0 || level.offset == 0 || blocks.empty())
      throw InputError(damage.empty() ? "the replay is cut short before its first instant"
                                      : damage);
    header = decode_header(decompress_block(read_body(header_block)));
  }

  IndexedBlock read_head(std::uint64_t offset) {
    const std::string bytes = read_at(offset, kBlockHeadBytes);
    std::string_view rest = bytes;
    return {take_block_head(rest), offset + kBlockHeadBytes};
  }

  /// Of the block after the checksums at `offset`. Empty unless they fit its head.
  std::optional<IndexedBlock> read_checked_head(std::uint64_t offset) {
    const std::string bytes = read_at(offset, 2 * kBlockHeadBytes);
    std::string_view rest = bytes;
    const BlockHead sums = take_block_head(rest);
    if (sums.kind != BlockKind::kChecksum || sums.size != 0 || sums.first != head_checksum(rest))
      return {};
    return IndexedBlock{take_block_head(rest), offset + bytes.size(), sums.last};
  }

  /// Adds a block of frames to the index. False if it does not follow from the one before.
  bool index_frames(const IndexedBlock& block) {
    const bool key = block.head.kind == BlockKind::kKeyFrames;
    const bool follows =
        blocks.empty() ? key && block.head.first == 0 : block.head.first > blocks.back().head.last;
    if (!follows || block.head.last < block.head.first) return false;
    if (key) keys_.push_back(blocks.size());
    blocks.push_back(block);
    return true;
  }

  /// Finds every block up to the end, a cut or damage. Returns the header's.
  IndexedBlock scan(std::uint64_t size) {
    IndexedBlock header_block;
    std::uint64_t offset = kPreambleBytes;
    // No one flipped bit turns the kind of a checksum into that of a header.
    const bool checked =
        offset + kBlockHeadBytes <= size && read_head(offset).head.kind != BlockKind::kHeader;
    const std::size_t head_bytes = checked ? 2 * kBlockHeadBytes : kBlockHeadBytes;
    for (std::size_t count = 0; count < kMaxBlocks && offset + head_bytes <= size; ++count) {
      const std::optional<IndexedBlock> block =
          checked ? read_checked_head(offset) : read_head(offset);
      const BlockKind kind = block ? block->head.kind : BlockKind::kNone;
      // A power cut can leave zeros in place of what was never written.
      if (kind == BlockKind::kNone && read_head(offset).head.kind == BlockKind::kNone) break;
      if (block && block->offset + block->head.size > size) break;
      const bool frames = kind == BlockKind::kKeyFrames || kind == BlockKind::kFrames;
      const bool ends = kind == BlockKind::kEnd;
      if (!block || (frames && !index_frames(*block)) ||
          (ends && checked && block->checksum != body_checksum({}))) {
        damage = damage_at(offset);
        break;
      }
      if (kind == BlockKind::kHeader) header_block = *block;
      if (kind == BlockKind::kLevel) level = *block;
      cut_short = !ends;
      if (ends) break;
      offset = block->offset + block->head.size;
    }
    return header_block;
  }

  std::filesystem::path path_;
  std::ifstream file_;
  std::vector<std::size_t> keys_;
  std::size_t next_block_ = 0;
  std::string plain_;
  std::string_view rest_;  ///< Of `plain_`.
  std::uint64_t tick_ = 0;
  FrameCodec codec_;
};

Reader::Reader(const std::filesystem::path& file) : parts_(std::make_unique<Parts>(file)) {}
Reader::~Reader() = default;

const Header& Reader::header() const { return parts_->header; }
bool Reader::cut_short() const { return parts_->cut_short; }
const std::string& Reader::damage() const { return parts_->damage; }
void Reader::check() {
  parts_->naming_the_file([&] { parts_->check(); });
}
void Reader::seek(std::uint64_t tick) { parts_->seek(tick); }

Level Reader::read_level() {
  return parts_->naming_the_file([&] {
    return wire::unpack_level(parts_->read_body(parts_->level, wire::kMaxPackedLevelBytes));
  });
}

std::uint64_t Reader::last_tick() const {
  return parts_->header.first_tick + parts_->blocks.back().head.last;
}

std::uint64_t Reader::key_before(std::uint64_t tick) const {
  return parts_->header.first_tick + parts_->blocks[parts_->key_block(tick)].head.first;
}

bool Reader::next(Frame& frame) {
  return parts_->naming_the_file([&] { return parts_->next(frame); });
}

}  // namespace pileup::replay
