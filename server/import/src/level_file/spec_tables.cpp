#include <algorithm>

#include "level_file/tables.h"
#include "pileup/base/text.h"
#include "pileup/physics/cars.h"
#include "pileup/physics/detail/car_settings.h"

namespace pileup::import {
namespace {

Keys spec_keys() {
  Keys keys{"base",  "size",  "points", "lines", "downforce",
            "title", "model", "scale",  "up",    "heading"};
  for (const CarSetting& setting : car_settings()) keys.emplace_back(setting.key);
  return keys;
}

std::uint32_t read_lines(const TomlField& field) {
  std::uint32_t lines = 0;
  for (const TomlField& line : field.list()) {
    const std::vector<TomlField> ends = line.list(2, "a pair of points, as [0, 1]");
    const auto a = static_cast<int>(ends[0].whole(0, 7)), b = static_cast<int>(ends[1].whole(0, 7));
    if (a == b) line.fail(fmt::format("a line cannot join point {} to itself", a));
    lines |= line_bit(a, b);
  }
  return lines;
}

void read_car_shape(const TomlField& table, CarSpec& spec) {
  if (!table.find("size") && !table.find("points")) return;
  const TomlField shape = table.one_of({"size", "points"});
  spec.points.reset();
  if (shape.key() == "size") return table.read("size", spec.size);
  const std::vector<TomlField> points = shape.list(8, "eight points [x, y, z]");
  spec.points = CarPoints{};
  std::transform(points.begin(), points.end(), spec.points->begin(),
                 [](const TomlField& point) { return point.vec3(); });
}

void read_body(const TomlField& table, CarSpec& spec, Draft& draft) {
  const std::optional<TomlField> model = table.find("model");
  if (!model) {
    for (const std::string_view key : {"scale", "up", "heading"}) {
      if (const auto field = table.find(key)) field->fail("applies only to a model");
    }
    return;
  }
  ModelSettings settings = read_model_settings(table, "model", draft);
  if (const auto field = table.find("heading")) settings.heading = field->number(-1e4, 1e4);
  model->blame(
      [&] { give_car_model(settings, table.find("size") || table.find("points"), spec, draft); });
}

void read_downforce(const TomlField& field, CarSpec& spec) {
  const std::vector<TomlField> ends = field.list(2, "[front, rear]");
  for (const CarNumber& number : car_numbers()) {
    if (number.value == &CarSpec::downforce_front)
      spec.downforce_front = ends[0].real(number.min, number.max);
    if (number.value == &CarSpec::downforce_rear)
      spec.downforce_rear = ends[1].real(number.min, number.max);
  }
}

void read_setting(const TomlField& table, const CarSetting& setting, CarSpec& spec) {
  const std::optional<TomlField> field = table.find(setting.key);
  if (!field) return;
  const Keys choices(setting.choices.begin(), setting.choices.end());
  const float value = !choices.empty()     ? field->choice(choices)
                      : setting.is<bool>() ? field->flag()
                      : setting.is<int>()  ? field->whole(setting.min, setting.max)
                                           : field->real();
  table.check([&] { setting.set(spec, value); });
}

void read_spec(const TomlField& table, Draft& draft) {
  std::vector<CarSpec>& specs = draft.level.specs;
  table.only(spec_keys());
  Keys names;
  for (const CarSpec& known : specs) names.push_back(known.name);
  const std::optional<TomlField> base = table.find("base");
  CarSpec spec = specs[base ? choose_spec(*base, draft.level) : 0];
  spec.name = table.key();
  if (spec.name.empty() || !is_plain_text(spec.name)) table.fail("the name is not plain text");

  spec.title.clear();
  if (const auto field = table.find("title")) {
    spec.title = field->text();
    if (!is_plain_text(spec.title)) field->fail("it is not plain text");
  }

  read_body(table, spec, draft);
  read_car_shape(table, spec);
  if (const auto field = table.find("lines")) spec.lines = read_lines(*field);
  if (const auto field = table.find("downforce")) read_downforce(*field, spec);
  for (const CarSetting& setting : car_settings()) read_setting(table, setting, spec);
  table.check([&] { validate(spec); });

  if (!holds_shape(spec)) {
    draft.warn(
        "{}: the lines of {} cannot hold a shape, so the car will fold up; it takes at "
        "least 18, with a diagonal across each face",
        table.find("lines").value_or(table).where(), in_quotes(spec.name));
  }
  const auto same = std::find(names.begin(), names.end(), spec.name);
  if (same == names.end()) {
    check_room(table, specs.size(), kMaxCarSpecs);
    specs.push_back(spec);
  } else {
    specs[static_cast<std::size_t>(same - names.begin())] = spec;
  }
}

}  // namespace

std::uint32_t choose_spec(const TomlField& field, const Level& level) {
  if (const auto found = find_spec(level.specs, field.text())) return *found;
  Keys names;
  for (const CarSpec& spec : level.specs) names.push_back(spec.name);
  return static_cast<std::uint32_t>(field.choice(names));
}

void read_specs(const TomlField& specs, Draft& draft) {
  // The default car goes first, wherever it is written, because the others start from it.
  const std::string default_name = draft.level.specs[0].name;
  if (const auto table = specs.find(default_name)) read_spec(*table, draft);
  for (const TomlField& table : specs.entries()) {
    if (table.key() != default_name) read_spec(table, draft);
  }
}

}  // namespace pileup::import
