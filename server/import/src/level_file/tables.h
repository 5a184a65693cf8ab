// The readers of each kind of table in a level file.
#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "draft.h"
#include "level_file/field.h"
#include "model/model_file.h"

namespace pileup::import {

/// Where the tables being read belong: the level itself, or one placing of a group.
struct Site {
  Pose pose;
  std::string prefix;  ///< Goes before each name, as "north.".

  Position place(const TomlField& blamed, Position local) const;
  Pose place(const TomlField& blamed, const Pose& local) const;
  /// From the table's position and heading.
  Spawn spawn(const TomlField& table) const;
  /// The table's name with the prefix, or nothing if it has none.
  std::string name(const TomlField& table) const;
};

/// Throws if `count` things are already the `most` allowed.
void check_room(const TomlField& table, std::size_t count, std::size_t most);

/// From the table's `key`, scale and up.
ModelSettings read_model_settings(const TomlField& table, std::string_view key, Draft& draft);

/// Reads [spec.NAME] tables into draft.level.specs.
void read_specs(const TomlField& specs, Draft& draft);
/// By its name or its title.
std::uint32_t choose_spec(const TomlField& field, const Level& level);
void read_ground(const TomlField& table, const Site& site, Draft& draft);
void read_spawn(const TomlField& table, const Site& site, Draft& draft);
void read_checkpoint(const TomlField& table, const Site& site, Draft& draft);
void read_route(const TomlField& table, Draft& draft);

/// Reads the tables that name each other: props, cars, joints and triggers.
class BodyReader {
 public:
  explicit BodyReader(Draft& draft) : draft_(draft) {}

  void read_prop(const TomlField& table, const Site& site);
  void read_car(const TomlField& table, const Site& site);
  void read_joint(const TomlField& table, const Site& site);
  void read_trigger(const TomlField& table, const Site& site);
  /// Looks up the names, which may come before what they name.
  void link();

 private:
  struct Named {
    std::string where;
    std::size_t index = 0;
    Position position;
  };
  using NameTable = std::map<std::string, Named>;

  struct Reference {
    std::string name, prefix;
    std::string blame;  ///< "file:line: key".
  };
  struct JointLinks {
    Reference a, b;
    bool anchored = false;
  };
  struct TriggerLinks {
    Reference joint;
    std::vector<Reference> on, off;
  };

  static void declare(NameTable& names, const TomlField& table, const std::string& name,
                      Named named);
  static Reference reference(const std::optional<TomlField>& field, const Site& site);
  /// The full name of what is meant; empty for an empty reference.
  static std::string look_up(const Reference& wanted, const NameTable& names,
                             std::string_view what);
  std::string look_up_movable_joint(const Reference& wanted, bool motorised) const;

  Draft& draft_;
  NameTable bodies_, joints_, triggers_;
  std::vector<JointLinks> joint_links_;
  std::vector<TriggerLinks> trigger_links_;
};

/// Reads a level file, with every group that it places.
void read_level_file(const std::filesystem::path& path, Draft& draft);

}  // namespace pileup::import
