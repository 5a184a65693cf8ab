#include "rigid/crew.h"

#include <algorithm>
#include <thread>

namespace pileup::rigid {
namespace {

/// Gives way after some microseconds, in case whoever it waits for needs this core.
template <class Ready>
void spin_until(const Ready& ready) {
  constexpr int kSpinsPerYield = 20'000;
  for (int spins = 1; !ready(); ++spins) {
    if (spins % kSpinsPerYield == 0) std::this_thread::yield(), spins = 0;
  }
}

}  // namespace

void Crew::muster(int threads) {
  members_ = std::min(static_cast<std::size_t>(threads), kMostMembers);
  dismissed_ = false;
  posted_.store(0), finished_.store(0);
  for (Counter& part : taken_) part.store(0);
}

void Crew::share(const CrewStage& stage) {
  stage_ = stage;
  const std::uint64_t number = posted_.load(std::memory_order_relaxed) + 1;
  posted_.store(number, std::memory_order_release);
  take_parts(0, number);
  spin_until([&] { return finished_.load() == number * members_ * kPartsPerMember; });
}

void Crew::help(std::size_t member) {
  for (std::uint64_t seen = 0; !dismissed_;) {
    spin_until([&] { return posted_.load() != seen || dismissed_; });
    seen = posted_.load();
    if (seen != 0) take_parts(member, seen);
  }
}

/// Its own come first, so that each keeps the same data in its cache; then others', from the back.
void Crew::take_parts(std::size_t member, std::uint64_t number) {
  const std::size_t parts = members_ * kPartsPerMember, own = member * kPartsPerMember;
  std::uint64_t done = 0;
  for (std::size_t i = 0; i < parts; ++i) {
    const std::size_t part =
        i < kPartsPerMember ? own + i : (own + kPartsPerMember - 1 + parts - i) % parts;
    std::uint64_t last = number - 1;
    if (taken_[part].load() != last || !taken_[part].compare_exchange_strong(last, number))
      continue;
    // The stage cannot end, and so cannot change, until this part is counted.
    stage_.call(stage_.context, stage_.count * part / parts, stage_.count * (part + 1) / parts);
    ++done;
  }
  if (done != 0) finished_.fetch_add(done);
}

}  // namespace pileup::rigid
