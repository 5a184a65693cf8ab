// A level that is played under the eye of the hunter's referee.
#pragma once

#include <fstream>
#include <sstream>

#include "pileup/hunter/referee.h"
#include "pileup/import/load_level.h"
#include "pileup/testing/files.h"
#include "yard.h"

namespace pileup::yard {

/// The text of a file in cases/, with each of `changes` made once.
inline std::string case_text(const std::string& name,
                             const std::vector<std::pair<std::string, std::string>>& changes = {}) {
  std::stringstream file;
  file << std::ifstream(testing::source_dir() / "tests/physics/contact/cases" / (name + ".toml"))
              .rdbuf();
  std::string text = file.str();
  for (const auto& [from, to] : changes) text.replace(text.find(from), from.size(), to);
  return text;
}

struct Playthrough {
  explicit Playthrough(const std::string& text)
      : loaded(load_level_from_memory("case.toml", text)) {}

  /// Fails the test if a rule is broken. Calls `each` after every tick.
  template <class Each>
  void play(int ticks, const Each& each) {
    for (int tick = 0; tick < ticks; ++tick) {
      const std::optional<hunter::Foul> foul = referee.step();
      ASSERT_FALSE(foul) << "at tick " << foul->tick << ", " << foul->what;
      each();
    }
  }
  void play(int ticks) {
    play(ticks, [] {});
  }
  CarMotion car(std::string_view name = "a") const {
    return world.cars().motion(world.cars().find(name));
  }
  PropState prop(std::string_view name) const {
    return world.props().state(world.props().find(name));
  }

  LoadedLevel loaded;
  hunter::Referee referee{loaded.level};
  World& world = referee.world();
};

}  // namespace pileup::yard
