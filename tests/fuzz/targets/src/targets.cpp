#include <stdexcept>

#include "parts.h"
#include "pileup/import/load_level.h"
#include "pileup/physics/error.h"

namespace pileup::fuzz {

std::vector<Target> targets() {
  std::vector<Target> all;
  for (const auto group : {transport_targets, session_targets, level_targets, replay_targets,
                           c_targets, script_targets})
    for (const Target& target : group()) all.push_back(target);
  for (const Target& target : web_targets()) all.push_back(target);
  return all;
}

bool accepts(const Target& target, std::string_view input) {
  try {
    target.run(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

std::vector<Step> steps_of(std::string_view input) {
  std::vector<Step> steps;
  while (input.size() >= 3 && steps.size() < 128) {
    const auto byte = [&](std::size_t at) { return static_cast<std::uint8_t>(input[at]); };
    steps.push_back({byte(0), input.substr(3, byte(1) | std::size_t{byte(2)} << 8)});
    input.remove_prefix(3 + steps.back().data.size());
  }
  return steps;
}

std::string step(int action, std::string_view data) {
  return std::string{static_cast<char>(action), static_cast<char>(data.size()),
                     static_cast<char>(data.size() >> 8)}
      .append(data);
}

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(std::string("broken promise: ") + promise);
}

std::string_view sample_level_file() {
  return R"(format = 1
name = "Yard"
[[ground]]
plane = [80, 80]
[[spawn]]
position = [0, 0, -6]
heading = "10deg"
[spec.van]
size = [1.8, 1.2, 4.0]
mass = 1200
drive = "rear"
[[prop]]
name = "post"
capsule = [0.1, 2]
position = [-2, 1, 0]
fixed = true
[[prop]]
name = "gate"
box = [3, 1.5, 0.1]
position = [-0.3, 1, 0]
mass = 40
filter = { self = 2, target = 0xFFFFFFFF }
[[prop]]
hull = [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]
position = [5, 2, 0]
spin = [1, 0, 0]
[[joint]]
name = "hinge"
type = "hinge"
a = "post"
b = "gate"
anchor = [-1.9, 1, 0]
axis = [0, 1, 0]
limits = ["-90deg", "90deg"]
break_force = 20000
[[car]]
name = "a"
spec = "van"
position = [1, 0, 4]
velocity = [0, 0, -10]
controls = [{ at = 0, throttle = -1 }, { at = 0.1, fire = [0, 0.4, -1] }, { at = 0.3, pull = true }]
)";
}

const std::shared_ptr<const Level>& sample_level() {
  static const auto level =
      std::make_shared<const Level>(load_level_from_memory("a.toml", sample_level_file()).level);
  return level;
}

}  // namespace pileup::fuzz
