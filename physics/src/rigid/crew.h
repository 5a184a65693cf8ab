#pragma once

#include <array>
#include <atomic>
#include <cstdint>

#include "pileup/physics/workers.h"

namespace pileup::rigid {

/// Shares out the stages of one island's solve. They last microseconds, less than waking a thread
/// takes, so helpers stay awake between them. Outside of lead(), the caller does all the work.
class Crew {
 public:
  /// Runs `job` on one of the workers, while others help with its calls of for_each().
  template <class Job>
  void lead(Workers& workers, const Job& job) {
    muster(workers.threads());
    workers.for_each(members_, 1, [&](std::size_t member, std::size_t, int) {
      if (member != 0) return help(member);
      job();
      dismissed_ = true;
    });
    members_ = 1;
  }

  bool is_helped() const { return members_ > 1; }

  /// Calls `work(begin, end)` over [0, count), in parts if there are at least `least` items.
  template <class Work>
  void for_each(std::size_t count, std::size_t least, const Work& work) {
    if (!is_helped() || count < least) return work(std::size_t{0}, count);
    share({count, &work, [](const void* context, std::size_t begin, std::size_t end) {
             (*static_cast<const Work*>(context))(begin, end);
           }});
  }

 private:
  static constexpr std::size_t kMostMembers = 8, kPartsPerMember = 4;

  struct CrewStage {
    std::size_t count = 0;
    const void* context = nullptr;
    void (*call)(const void*, std::size_t, std::size_t) = nullptr;
  };
  struct alignas(64) Counter : std::atomic<std::uint64_t> {};

  void muster(int threads);
  void share(const CrewStage& stage);
  void help(std::size_t member);
  void take_parts(std::size_t member, std::uint64_t number);

  Counter posted_{};  ///< The number of the latest stage.
  CrewStage stage_;
  std::size_t members_ = 1;
  std::atomic<bool> dismissed_ = false;
  Counter finished_{};  ///< Parts of all stages.
  /// For each part, the last stage in which it was taken.
  std::array<Counter, kMostMembers * kPartsPerMember> taken_{};
};

}  // namespace pileup::rigid
