// What a replay's key and its button both do.
#pragma once

#include "pileup/sdk/replay_player.h"

namespace pileup::viewer {

inline bool is_over(const ReplayPlayer& replay) { return replay.position() >= replay.duration(); }
inline bool is_playing(const ReplayPlayer& replay) { return !replay.paused() && !is_over(replay); }

/// At the end it starts over, and returns true.
inline bool play_or_pause(ReplayPlayer& replay) {
  const bool over = is_over(replay);
  replay.set_paused(is_playing(replay));
  if (over) replay.seek(0);
  return over;
}

}  // namespace pileup::viewer
