#include "audio/speaker.h"

#include <SDL.h>
#include <fcntl.h>
#include <unistd.h>

namespace pileup::viewer {
namespace {

/// Sound libraries print their search for a device to standard error, and SDL cannot stop them.
class MutedStandardError {
 public:
  MutedStandardError() : saved_(dup(STDERR_FILENO)) {
    const int nowhere = saved_ < 0 ? -1 : open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (nowhere < 0) return;
    dup2(nowhere, STDERR_FILENO);
    close(nowhere);
  }
  ~MutedStandardError() {
    if (saved_ < 0) return;
    dup2(saved_, STDERR_FILENO);
    close(saved_);
  }
  MutedStandardError(const MutedStandardError&) = delete;
  MutedStandardError& operator=(const MutedStandardError&) = delete;

 private:
  int saved_;
};

}  // namespace

Speaker::Speaker() {
  const MutedStandardError muted;
  if (SDL_InitSubSystem(SDL_INIT_AUDIO) != 0) return;
  SDL_AudioSpec format{};
  format.freq = Mixer::kSampleRate;
  format.format = AUDIO_F32SYS;
  format.channels = 2;
  format.samples = 1024;
  format.userdata = &mixer_;
  format.callback = [](void* mixer, Uint8* stream, int bytes) {
    static_cast<Mixer*>(mixer)->render({reinterpret_cast<float*>(stream), bytes / sizeof(float)});
  };
  device_ = SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0);
  if (device_ != 0) SDL_PauseAudioDevice(device_, 0);
}

Speaker::~Speaker() {
  if (device_ != 0) SDL_CloseAudioDevice(device_);
}

void Speaker::play(const Soundscape& sounds, float volume) {
  if (device_ == 0) return;
  SDL_LockAudioDevice(device_);
  mixer_.play(sounds, volume);
  SDL_UnlockAudioDevice(device_);
}

}  // namespace pileup::viewer
