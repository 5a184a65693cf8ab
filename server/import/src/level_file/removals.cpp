#include "level_file/removals.h"

#include <algorithm>

#include "level_file/tables.h"

namespace pileup::import {
namespace {

constexpr std::size_t kMaxRemovals = 4096;

void drop_joints_of(const std::set<std::string>& props, Level& level) {
  std::set<std::string> joints;
  std::erase_if(level.joints, [&](const LevelJoint& joint) {
    const bool loose = props.contains(joint.a) || props.contains(joint.b);
    if (loose && !joint.def.name.empty()) joints.insert(joint.def.name);
    return loose;
  });
  const auto names_one = [&](const auto& user) { return joints.contains(user.joint); };
  std::erase_if(level.triggers, names_one);
  for (Trigger& trigger : level.triggers) {
    std::erase_if(trigger.on, names_one);
    std::erase_if(trigger.off, names_one);
  }
}

}  // namespace

void Removals::read(const TomlField& table) {
  check_room(table, removals_.size(), kMaxRemovals);
  const TomlField key = table.only({"name", "position"}).one_of({"name", "position"});
  Removal removal{table.where()};
  if (key.key() == "position") removal.position = key.position();
  if (key.key() == "name") removal.name = key.text();
  if (key.key() == "name" && removal.name.empty()) key.fail("needs the name of a prop or a group");
  removals_.push_back(std::move(removal));
}

bool Removals::takes_group(const std::string& name) {
  const auto found = std::ranges::find(removals_, name, &Removal::name);
  if (found != removals_.end()) found->done = true;
  return found != removals_.end();
}

void Removals::take_props(Draft& draft) {
  constexpr double kSamePlace = 0.01;
  std::vector<LevelProp>& props = draft.level.props;
  std::set<std::string> names;
  for (const Removal& removal : removals_) {
    if (removal.done) continue;
    const auto found = std::ranges::find_if(props, [&](const LevelProp& prop) {
      return removal.name.empty() ? distance(prop.def.pose.position, removal.position) < kSamePlace
                                  : prop.def.name == removal.name;
    });
    if (found == props.end()) {
      refuse("{}: remove: {}", removal.where,
             removal.name.empty() ? "no prop starts at that position"
                                  : "no prop or group is named " + in_quotes(removal.name));
    }
    if (!found->def.name.empty()) names.insert(found->def.name);
    draft.prop_lines.erase(draft.prop_lines.begin() + (found - props.begin()));
    props.erase(found);
  }
  drop_joints_of(names, draft.level);
}

}  // namespace pileup::import
