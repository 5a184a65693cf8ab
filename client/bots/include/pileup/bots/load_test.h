#pragma once

#include <cstdint>
#include <functional>

#include "pileup/bots/swarm.h"

namespace pileup::bots {

/// Takes a swarm through a run, or through a search for the server's capacity.
class LoadTest {
 public:
  struct Hooks {
    /// Lets about a millisecond pass. Returns false to end the test early.
    std::function<bool()> pause;
    /// Called once a second with that second's figures, once a bot has joined.
    std::function<void(const TimelinePoint&, const ConnectionCounts&)> progress;
  };

  /// As for a Swarm.
  LoadTest(std::span<Hub> hubs, const SwarmOptions& options, Hooks hooks);

  /// Measures for `seconds`, from when every bot has joined or failed to.
  Report run(std::uint32_t count, double seconds);
  /// Tries rising counts from `first` to `most`, each for `seconds`, and then narrows down on the
  /// largest that the server keeps up with.
  Report find_capacity(std::uint32_t first, std::uint32_t most, double seconds);

 private:
  void gather(std::uint32_t count);
  Measurements measure(double seconds);
  /// Runs for a second, or until `done`.
  Measurements run_slice(const std::function<bool()>& done);
  Trial try_count(std::uint32_t count, double seconds);
  std::string find_fault(const Measurements& measured) const;
  /// Plays on until the server has reported on the last of its ticks, or proves silent.
  void await_last_report();
  Report finish();

  const Hub& hub_;
  Swarm swarm_;
  Hooks hooks_;
  Report report_;
  double start_;
  bool lossless_;  ///< Whether every snapshot that is sent should arrive.
  bool stopped_ = false;
};

}  // namespace pileup::bots
