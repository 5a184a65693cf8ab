#include "large_vector.h"

#include <sys/mman.h>
#include <unistd.h>

namespace pileup {
namespace {

/// A huge page is resident once any of it is used. From this size, that wastes a quarter at most.
constexpr std::size_t kLeastBytesForHugePages = 16 << 20;
constexpr std::size_t kLeastBytesToGiveBack = 64 << 10;

void advise_whole_pages(void* start, std::size_t bytes, int advice) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  if (std::align(page, page, start, bytes)) madvise(start, bytes / page * page, advice);
}

}  // namespace

void prefer_huge_pages(void* start, std::size_t bytes) {
  if (bytes >= kLeastBytesForHugePages) advise_whole_pages(start, bytes, MADV_HUGEPAGE);
}

void give_back_pages(void* start, std::size_t bytes) {
  if (bytes >= kLeastBytesToGiveBack) advise_whole_pages(start, bytes, MADV_DONTNEED);
}

}  // namespace pileup
