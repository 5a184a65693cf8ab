#include "lobby/opponents.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace pileup::game {
namespace {

constexpr std::array<std::string_view, 20> kAutopilotNames{
    "Axle",   "Bumper", "Camber", "Diesel",   "Exhaust", "Fender",  "Gasket",
    "Hubcap", "Idler",  "Jack",   "Kingpin",  "Lugnut",  "Muffler", "Nitro",
    "Octane", "Piston", "Radial", "Sprocket", "Torque",  "Valve"};

/// The first five span the skills. None has the racer, which no default car could keep up with.
constexpr std::array<Opponent, 10> kMixedField{{{"", Skill::kAmateur},
                                                {"hatch", Skill::kAdvanced},
                                                {"", Skill::kExpert},
                                                {"drifter", Skill::kBeginner},
                                                {"tall", Skill::kAdvanced},
                                                {"wobbly", Skill::kExpert},
                                                {"", Skill::kBeginner},
                                                {"drifter", Skill::kAdvanced},
                                                {"hatch", Skill::kAmateur},
                                                {"truck", Skill::kExpert}}};

}  // namespace

std::string autopilot_name(std::size_t index) {
  const std::string_view name = kAutopilotNames[index % kAutopilotNames.size()];
  if (index < kAutopilotNames.size()) return std::string(name);
  return fmt::format("{} {}", name, index / kAutopilotNames.size() + 1);
}

Opponent opponent_of(const Player& autopilot, const Rules& rules) {
  if (rules.skill == "mixed" || (rules.skill == "auto" && autopilot.fills_seat)) {
    const auto* const name = std::ranges::find_if(kAutopilotNames, [&](std::string_view known) {
      return autopilot.info.name.starts_with(known);
    });
    return kMixedField[static_cast<std::size_t>(name - kAutopilotNames.begin()) %
                       kMixedField.size()];
  }
  const auto* const named = std::ranges::find(kSkillNames, rules.skill);
  if (named == kSkillNames.end()) return {};
  return {.skill = static_cast<Skill>(named - kSkillNames.begin())};
}

}  // namespace pileup::game
