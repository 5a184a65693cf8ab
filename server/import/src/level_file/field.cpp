#include "level_file/field.h"

#include <algorithm>
#include <charconv>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "refuse.h"

namespace pileup::import {
namespace {

constexpr double kLargestNumber = 1e30;  // Anything that passes still fits a float.
constexpr std::size_t kStepsPerTable = 50;
constexpr std::size_t kMaxCounters = 8;
constexpr std::int64_t kMaxRepeat = 1'000'000;

std::string joined(const Keys& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "" : ", ") + name;
  return text;
}

template <class Work>
auto blaming(const TomlField& field, std::string_view preface, Work work) {
  try {
    return work();
  } catch (const InputError& error) {
    field.fail(fmt::format("{}{}", preface, error.what()));
  }
}

}  // namespace

std::string TomlField::where() const {
  return fmt::format("{}:{}", scope_->file, std::max(line_, 1));
}

void TomlField::fail(std::string_view cause) const {
  refuse("{}: {}{}{}{}", where(), key_, key_.empty() ? "" : ": ", cause, scope_->context);
}

void TomlField::fail_type(std::string_view wanted) const {
  constexpr std::string_view kFound[] = {"a number", "true or false", "the text ",
                                         "a list",   "a table",       "a date"};
  fail(fmt::format("expected {}, found {}{}", wanted, kFound[static_cast<int>(node_->type)],
                   node_->type == TomlType::kText ? in_quotes(node_->text) : ""));
}

double TomlField::number() const {
  double value = node_->number;
  if (node_->type == TomlType::kText) {
    try {
      value = evaluate(node_->text, *scope_);
    } catch (const InputError& error) {
      fail(fmt::format("expected a number, found {}: {}", in_quotes(node_->text), error.what()));
    }
  } else if (node_->type != TomlType::kNumber) {
    fail_type("a number");
  }
  if (!(std::abs(value) <= kLargestNumber)) fail(fmt::format("{} is not a usable number", value));
  return value;
}

double TomlField::number(double least, double most) const {
  const double value = number();
  if (value < least || value > most)
    fail(fmt::format("{:g} is not from {:g} to {:g}", value, least, most));
  return value;
}

std::int64_t TomlField::whole(std::int64_t least, std::int64_t most) const {
  const double value = number(), rounded = std::round(value);
  if (std::abs(value - rounded) > 1e-9 || rounded < static_cast<double>(least) ||
      rounded > static_cast<double>(most)) {
    fail(fmt::format("{:.12g} is not a whole number from {} to {}", value, least, most));
  }
  return static_cast<std::int64_t>(rounded);
}

bool TomlField::flag() const {
  if (node_->type == TomlType::kFlag) return node_->number != 0;
  if (node_->type != TomlType::kText) fail_type("true or false");
  return blaming(*this, fmt::format("expected true or false, found {}: ", in_quotes(node_->text)),
                 [&] { return evaluate(node_->text, *scope_) != 0; });
}

const std::string& TomlField::raw_text() const {
  if (node_->type != TomlType::kText) fail_type("text in quotes");
  return node_->text;
}

std::string TomlField::text() const {
  const std::string& raw = raw_text();
  return blaming(*this, "", [&] { return fill_in(raw, *scope_); });
}

std::size_t TomlField::choice(const Keys& names) const {
  const std::string name = text();
  auto found = std::ranges::find(names, name);
  if (found == names.end()) found = std::ranges::find(names, lower_case(trimmed(name)), lower_case);
  if (found == names.end()) {
    fail(fmt::format("{} is not one of {}{}", in_quotes(name), joined(names),
                     did_you_mean(name, names)));
  }
  return static_cast<std::size_t>(found - names.begin());
}

Vec3 TomlField::vec3() const {
  const std::vector<TomlField> parts = list(3, "[x, y, z]");
  return {parts[0].real(), parts[1].real(), parts[2].real()};
}

Position TomlField::position() const {
  const std::vector<TomlField> parts = list(3, "[x, y, z]");
  const auto coordinate = [&](std::size_t i) { return parts[i].number(-kWorldLimit, kWorldLimit); };
  return {coordinate(0), coordinate(1), coordinate(2)};
}

Quat TomlField::rotation() const {
  if (is_table()) {
    const TomlField axis = only({"axis", "angle"}).need("axis");
    const Vec3 direction = normalised(axis.vec3(), {});
    if (length(direction) < 0.5F) axis.fail("it has no direction");
    return rotation_about(direction, need("angle").real(-1000, 1000));
  }
  const std::vector<TomlField> parts = list(4, "a quaternion [x, y, z, w] or { axis, angle }");
  const Quat q{parts[0].real(-1e6, 1e6), parts[1].real(-1e6, 1e6), parts[2].real(-1e6, 1e6),
               parts[3].real(-1e6, 1e6)};
  if (dot(q, q) < 1e-12F) fail("a quaternion cannot be all zeros; no rotation is [0, 0, 0, 1]");
  return normalised(q);
}

Colour TomlField::colour() const {
  if (is_list()) {
    const std::vector<TomlField> parts = list(3, "[r, g, b]");
    const auto channel = [&](std::size_t i) {
      return static_cast<std::uint8_t>(std::round(255 * parts[i].number(0, 1)));
    };
    return {channel(0), channel(1), channel(2)};
  }
  const std::string code = text();
  unsigned rgb = 0;
  if (code.size() != 7 || code[0] != '#' ||
      std::from_chars(code.data() + 1, code.data() + 7, rgb, 16).ptr != code.data() + 7) {
    fail(fmt::format("{} is not a colour like \"#c0392b\" or [0.8, 0.2, 0.1]", in_quotes(code)));
  }
  return {static_cast<std::uint8_t>(rgb >> 16), static_cast<std::uint8_t>(rgb >> 8),
          static_cast<std::uint8_t>(rgb)};
}

const TomlNode& TomlField::resolved() const {
  const TomlNode* value = node_->type == TomlType::kText ? scope_->find(node_->text) : nullptr;
  return value != nullptr ? *value : *node_;
}

bool TomlField::is_list() const { return resolved().type == TomlType::kList; }

std::vector<TomlField> TomlField::list() const {
  if (!is_list()) fail_type("a list");
  const TomlNode& whole_list = resolved();
  blame([&] { scope_->spend(whole_list.items.size()); });
  std::vector<TomlField> fields;
  for (const TomlNode& item : whole_list.items) {
    fields.emplace_back(item, *scope_, key_);
    if (&whole_list != node_) fields.back().line_ = line_;
  }
  return fields;
}

std::vector<TomlField> TomlField::list(std::size_t count, std::string_view shape) const {
  if (!is_list()) fail_type(shape);
  std::vector<TomlField> fields = list();
  if (fields.size() != count)
    fail(fmt::format("expected {}, found a list of {}", shape, fields.size()));
  return fields;
}

std::vector<TomlField> TomlField::entries() const {
  if (!is_table()) fail_type("a table");
  std::vector<TomlField> fields;
  for (const TomlNode& item : node_->items) fields.emplace_back(item, *scope_, item.key);
  return fields;
}

const TomlField& TomlField::only(const Keys& keys) const {
  for (const TomlField& entry : entries()) {
    if (std::find(keys.begin(), keys.end(), entry.key()) != keys.end()) continue;
    if (repeatable_ && (entry.key() == "repeat" || entry.key() == "if")) continue;
    Keys known = keys;
    if (repeatable_) known.emplace_back("repeat");
    refuse("{}: unknown key {}{}{}{}{}", entry.where(), in_quotes(entry.key()),
           key_.empty() ? "" : " in ", key_, did_you_mean(entry.key(), known), scope_->context);
  }
  return *this;
}

std::optional<TomlField> TomlField::find(std::string_view key) const {
  if (!is_table()) fail_type("a table");
  for (const TomlNode& item : node_->items) {
    if (item.key == key) return TomlField(item, *scope_, item.key);
  }
  return std::nullopt;
}

TomlField TomlField::need(std::string_view key) const {
  const std::optional<TomlField> field = find(key);
  if (!field) fail(fmt::format("the key \"{}\" is missing", key));
  return *field;
}

TomlField TomlField::one_of(const Keys& keys) const {
  std::optional<TomlField> chosen;
  for (const TomlField& entry : entries()) {
    if (std::find(keys.begin(), keys.end(), entry.key()) == keys.end()) continue;
    if (chosen) entry.fail(fmt::format("cannot go with {}; keep one of them", chosen->key()));
    chosen = entry;
  }
  if (!chosen) fail(fmt::format("needs one of {}", joined(keys)));
  return *chosen;
}

void TomlField::read(std::string_view key, float& value) const {
  if (const auto field = find(key)) value = field->real();
}

void TomlField::read(std::string_view key, bool& value) const {
  if (const auto field = find(key)) value = field->flag();
}

void TomlField::read(std::string_view key, Vec3& value) const {
  if (const auto field = find(key)) value = field->vec3();
}

void TomlField::read(std::string_view key, Filter& value) const {
  const std::optional<TomlField> field = find(key);
  if (!field) return;
  for (const TomlField& mask : field->only({"self", "target"}).entries()) {
    const auto bits = static_cast<std::uint32_t>(mask.whole(0, 0xFFFFFFFF));
    (mask.key() == "self" ? value.self : value.target) = bits;
  }
}

Pose TomlField::pose() const {
  Pose result;
  if (const auto field = find("position")) result.position = field->position();
  if (const auto field = find("rotation")) result.rotation = field->rotation();
  if (const auto field = find("heading"))
    result.rotation = rotation_about({0, 1, 0}, field->real(-1000, 1000)) * result.rotation;
  return result;
}

void TomlField::for_each(const std::function<void(const TomlField&)>& visit) const {
  if (is_table()) fail(fmt::format("expected a list of tables; write [[{0}]], not [{0}]", key_));
  for (TomlField& item : list()) {
    item.repeatable_ = true;
    const std::optional<TomlField> counters = item.is_table() ? item.find("repeat") : std::nullopt;
    if (counters && counters->entries().size() > kMaxCounters)
      counters->fail(fmt::format("over the limit of {} counters", kMaxCounters));
    item.repeat(counters ? counters->entries() : std::vector<TomlField>{}, 0, visit);
  }
}

void TomlField::repeat(const std::vector<TomlField>& counters, std::size_t next,
                       const std::function<void(const TomlField&)>& visit) const {
  blame([&] { scope_->spend(kStepsPerTable); });
  if (next == counters.size()) {
    const std::optional<TomlField> condition = is_table() ? find("if") : std::nullopt;
    if (!condition || condition->flag()) visit(*this);
    return;
  }
  const std::int64_t count = counters[next].whole(0, kMaxRepeat);
  for (std::int64_t i = 0; i < count; ++i) {
    scope_->values.push_back(
        {.key = std::string(counters[next].key()), .number = static_cast<double>(i)});
    repeat(counters, next + 1, visit);
    scope_->values.pop_back();
  }
}

void TomlField::blame(const std::function<void()>& work) const { blaming(*this, "", work); }

void TomlField::check(const std::function<void()>& validate) const {
  try {
    validate();
  } catch (const InputError& error) {
    const std::string_view message = error.what();
    const std::string_view key = message.substr(0, message.find_first_of(":.[ "));
    refuse("{}: {}{}", find(key).value_or(*this).where(), message, scope_->context);
  }
}

}  // namespace pileup::import
