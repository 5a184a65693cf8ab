#include "app/spec_toml.h"

#include <fmt/core.h>

#include <vector>

#include "app/toml_text.h"
#include "ui/words.h"

namespace pileup::viewer {
namespace {

std::string toml_vector(Vec3 v) { return fmt::format("[{}, {}, {}]", v.x, v.y, v.z); }

}  // namespace

std::string spec_toml(const CarSpec& spec) {
  std::string out = fmt::format("[spec.{}]\n", toml_string(spec.name));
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
  out += fmt::format(
      "drive = \"{}\"\niterations = {}\nturn_in_place = {}\nstabiliser = {}\ndents = {}\n",
      drive_name(spec.drive), spec.iterations, spec.turn_in_place, spec.stabiliser, spec.dents);
  out += fmt::format("downforce = [{}, {}]\n", spec.downforce_front, spec.downforce_rear);
  for (const CarNumber& number : car_numbers()) {
    if (number.key.starts_with("downforce")) continue;
    out += fmt::format("{} = {}\n", number.key, spec.*number.value);
  }
  return out;
}

}  // namespace pileup::viewer
