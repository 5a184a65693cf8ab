#pragma once

#include <span>
#include <utility>
#include <vector>

#include "pileup/game/game.h"

namespace pileup::game {

/// What a round adds to its level, kept whole for late joiners and reported as it changes.
class ReplicatedState {
 public:
  ReplicatedState(World& world, TickEvents& events)
      : world_(world),
        events_(events),
        specs_(world.cars().specs().begin(), world.cars().specs().end()) {}

  /// Fills in the id.
  PropId add_prop(AddedProp prop);
  void remove_prop(PropId prop);
  /// Null for one of the level's.
  const AddedProp* find_prop(PropId prop) const;
  void set_field(const FieldChange& change);
  void drop_fields(BodyId body);
  void show(ScreenText text, PlayerId to);
  /// Reports the specs that were added or changed, which a mode does through the World.
  void note_specs();

  std::span<const AddedProp> props() const { return props_; }
  std::span<const FieldChange> fields() const { return fields_; }
  std::span<const ScreenText> texts() const { return texts_; }

 private:
  using FieldIterator = std::vector<FieldChange>::iterator;
  std::pair<FieldIterator, FieldIterator> fields_of(BodyId body);

  World& world_;
  TickEvents& events_;
  std::vector<AddedProp> props_;     ///< By rising index.
  std::vector<FieldChange> fields_;  ///< In order of body.
  std::vector<ScreenText> texts_;
  std::vector<CarSpec> specs_;  ///< As last reported.
};

/// Throws InputError if its name or data is over the limit.
void check_message(const GameMessage& message);

}  // namespace pileup::game
