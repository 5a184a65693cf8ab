#pragma once

#include <cstdint>

#include "audio/mixer.h"

namespace pileup::viewer {

/// Plays on the default audio device. With none, it does nothing and says nothing.
class Speaker {
 public:
  Speaker();
  ~Speaker();
  Speaker(const Speaker&) = delete;
  Speaker& operator=(const Speaker&) = delete;

  void play(const Soundscape& sounds, float volume);

 private:
  Mixer mixer_;  ///< Shared with the device's thread, under its lock.
  std::uint32_t device_ = 0;
};

}  // namespace pileup::viewer
