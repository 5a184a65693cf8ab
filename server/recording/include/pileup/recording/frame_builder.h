#pragma once

#include <vector>

#include "pileup/game/game.h"
#include "pileup/replay/frame.h"

namespace pileup::recording {

/// Gathers what a Game's steps change into replay frames.
class FrameBuilder {
 public:
  /// Starts a recording's first frame, with everything that there is.
  void note_everything(const game::Game& game);
  /// Adds what the last step changed.
  void note_step(const game::Game& game);
  /// Adds the bodies as they now are, which completes the frame.
  void sample(const game::Game& game);

  replay::Frame frame;

 private:
  void note_inputs(const game::Game& game);
  void note_shown(std::span<const game::FieldChange> fields,
                  std::span<const game::MarkerChange> markers);
  void note_player(const game::Game& game, PlayerId id);
  void note_joint(const game::Game& game, JointId id);
  void note_added_prop(const game::AddedProp& prop);
  void note_loose_parts(const game::Game& game);
  void note_impacts(const game::Game& game);

  std::vector<PropId> moved_;
  std::vector<PropId> ball_at_index_;
  std::vector<LoosePart> loose_parts_;   ///< As the recording has them, as are the crushes.
  std::vector<wire::CarCrush> crushes_;  ///< By index of car.
};

}  // namespace pileup::recording
