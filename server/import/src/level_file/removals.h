#pragma once

#include "draft.h"
#include "level_file/field.h"

namespace pileup::import {

/// The [[remove]] tables of a level file and of its bases.
class Removals {
 public:
  void read(const TomlField& table);
  /// Whether a placed group is to be left out.
  bool takes_group(const std::string& name);
  /// Takes the props out of the linked level, with their joints and what triggers do with those.
  /// Throws InputError for a table that removed nothing.
  void take_props(Draft& draft);

 private:
  struct Removal {
    std::string where, name;
    Position position;  ///< Where the prop starts, if there is no name.
    bool done = false;
  };

  std::vector<Removal> removals_;
};

}  // namespace pileup::import
