#include "app/spec_toml.h"

#include <fmt/core.h>

#include <vector>

#include "app/toml_text.h"
#include "pileup/physics/detail/car_settings.h"

namespace pileup::viewer {
namespace {

std::string toml_vector(Vec3 v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

std::string toml_value(const CarSetting& setting, float value) {
  if (!setting.choices.empty())
    return toml_string(setting.choices[static_cast<std::size_t>(value)]);
  return setting.is<bool>() ? fmt::format("{}", value != 0) : fmt::format("{}", value);
}

}  // namespace

std::string spec_toml(const CarSpec& spec) {
  std::string out = fmt::format("[spec.{}]\n", toml_string(spec.name));
  if (!spec.title.empty()) out += fmt::format("title = {}\n", toml_string(spec.title));
  if (!spec.model.empty()) out += fmt::format("model = {}\n", toml_string(spec.model));
  out += spec.points ? fmt::format("points = {}\n", toml_list(*spec.points, toml_vector))
                     : fmt::format("size = {}\n", toml_vector(spec.size));
  if (spec.lines != kAllLines) {
    std::vector<std::string> lines;
    for (int b = 0; b < 8; ++b) {
      for (int a = 0; a < b; ++a) {
        if (spec.lines & line_bit(a, b)) lines.push_back(fmt::format("[{}, {}]", a, b));
      }
    }
    out +=
        fmt::format("lines = {}\n", toml_list(lines, [](const std::string& line) { return line; }));
  }
  for (const CarSetting& setting : car_settings()) {
    out += fmt::format("{} = {}\n", setting.key, toml_value(setting, setting.get(spec)));
  }
  return out;
}

}  // namespace pileup::viewer
