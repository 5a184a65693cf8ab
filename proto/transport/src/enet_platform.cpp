// The functions of ENet's unix.c that the rest of ENet calls. These definitions override a shared
// library's, and keep a static library's from being linked.
#include "enet_platform.h"

#include <array>
#include <cstdlib>
#include <stdexcept>

#include "crypto.h"

namespace pileup::transport {
namespace {

thread_local EnetWire* current_wire = nullptr;
thread_local enet_uint32 current_ms = 0;

/// ENet allocates three times for each message. Freed blocks wait here, so a warm tick does not
/// reach the heap.
class BlockPool {
 public:
  void* allocate(std::size_t size) {
    std::size_t size_class = 0;
    while (size_class < kSizes.size() && size > kSizes[size_class]) ++size_class;
    if (size_class < kSizes.size() && spare_[size_class] != nullptr) return pop(size_class) + 1;
    const std::size_t room = size_class < kSizes.size() ? kSizes[size_class] : size;
    auto* block = static_cast<BlockHeader*>(std::malloc(sizeof(BlockHeader) + room));
    if (block == nullptr) return nullptr;
    block->size_class = size_class;
    return block + 1;
  }

  void release(void* memory) {
    if (memory == nullptr) return;
    BlockHeader* block = static_cast<BlockHeader*>(memory) - 1;
    const std::size_t size_class = block->size_class;
    if (size_class == kSizes.size() || closed_ ||
        spare_count_[size_class] * kSizes[size_class] >= kMaxSpareBytes)
      return std::free(block);
    block->next = spare_[size_class];
    spare_[size_class] = block;
    ++spare_count_[size_class];
  }

  /// Blocks released from now on go straight back to the heap.
  void close() {
    closed_ = true;
    for (std::size_t size_class = 0; size_class < kSizes.size(); ++size_class)
      while (spare_[size_class] != nullptr) std::free(pop(size_class));
  }

 private:
  struct BlockHeader {
    std::size_t size_class;
    BlockHeader* next;
  };
  static constexpr std::array<std::size_t, 2> kSizes{128, 1200};
  static constexpr std::size_t kMaxSpareBytes = 4 << 20;

  BlockHeader* pop(std::size_t size_class) {
    BlockHeader* block = spare_[size_class];
    spare_[size_class] = block->next;
    --spare_count_[size_class];
    return block;
  }

  std::array<BlockHeader*, kSizes.size()> spare_{};
  std::array<std::size_t, kSizes.size()> spare_count_{};
  bool closed_ = false;
};

// The pool has no destructor, since a static object may free its host after the thread's end.
thread_local BlockPool block_pool;
struct PoolCloser {
  ~PoolCloser() { block_pool.close(); }
};

BlockPool& this_threads_pool() {
  thread_local const PoolCloser closer;
  return block_pool;
}

}  // namespace

void start_enet() {
  static const ENetCallbacks callbacks{
      .malloc = [](std::size_t size) { return this_threads_pool().allocate(size); },
      .free = [](void* memory) { this_threads_pool().release(memory); }};
  static const bool started =
      !PILEUP_POOL_ENET || enet_initialize_with_callbacks(ENET_VERSION, &callbacks) == 0;
  if (!started) throw std::runtime_error("ENet could not start");
}

enet_uint32 enter_enet(EnetWire& wire, Time now) {
  current_wire = &wire;
  current_ms = static_cast<enet_uint32>(now / std::chrono::milliseconds(1));
  return current_ms;
}

}  // namespace pileup::transport

extern "C" {

int enet_initialize() { return 0; }
enet_uint32 enet_time_get() { return pileup::transport::current_ms; }
enet_uint32 enet_host_random_seed() {
  return static_cast<enet_uint32>(pileup::transport::random_number());
}

ENetSocket enet_socket_create(ENetSocketType) { return 0; }
void enet_socket_destroy(ENetSocket) {}
int enet_socket_bind(ENetSocket, const ENetAddress*) { return 0; }
int enet_socket_get_address(ENetSocket, ENetAddress*) { return -1; }
int enet_socket_set_option(ENetSocket, ENetSocketOption, int) { return 0; }
int enet_socket_wait(ENetSocket, enet_uint32*, enet_uint32) { return -1; }

int enet_socket_receive(ENetSocket, ENetAddress* from, ENetBuffer* buffers, size_t) {
  return pileup::transport::current_wire->wire_receive(*from, buffers[0]);
}

/// Never fails, because ENet would stop serving the peers after this one.
int enet_socket_send(ENetSocket, const ENetAddress* to, const ENetBuffer* buffers, size_t count) {
  pileup::transport::current_wire->wire_send(*to, {buffers, count});
  return 0;
}

}  // extern "C"
