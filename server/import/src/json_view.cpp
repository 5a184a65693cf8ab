#include "json_view.h"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "refuse.h"

namespace pileup::import {

JsonView JsonView::parse(std::string_view text) {
  constexpr std::ptrdiff_t kMaxValues = 4'000'000;  // Each costs up to 100 bytes once parsed.
  const auto starts_value = [](char c) { return c == ',' || c == '[' || c == '{'; };
  if (std::count_if(text.begin(), text.end(), starts_value) > kMaxValues)
    refuse("over the limit of {} values in its JSON", kMaxValues);
  JsonView root;
  try {
    root.document_ = std::make_shared<nlohmann::json>(nlohmann::json::parse(text));
  } catch (const nlohmann::json::exception& error) {
    const std::string_view message = error.what();
    refuse("its JSON is damaged or cut short:{}", message.substr(message.find(']') + 1, 160));
  }
  root.value_ = root.document_.get();
  if (!root.value_->is_object()) refuse("its JSON is not an object");
  return root;
}

bool JsonView::is_object() const { return value_ != nullptr && value_->is_object(); }

bool JsonView::is_text() const { return value_ != nullptr && value_->is_string(); }

JsonView JsonView::operator[](std::string_view key) const {
  JsonView child = *this;
  child.path_.append(path_.empty() ? "" : ".").append(key);
  if (value_ == nullptr) return child;
  if (!value_->is_object()) fail("expected an object");
  const auto found = value_->find(key);
  child.value_ = found == value_->end() || found->is_null() ? nullptr : &*found;
  return child;
}

JsonView JsonView::operator[](std::size_t index) const {
  JsonView child = *this;
  child.path_ += fmt::format("[{}]", index);
  child.value_ = index < size() ? &(*value_)[index] : nullptr;
  return child;
}

JsonView JsonView::operator[](const JsonView& index) const {
  return (*this)[index.index_into(*this)];
}

std::size_t JsonView::size() const {
  if (value_ != nullptr && !value_->is_array()) fail("expected a list");
  return value_ != nullptr ? value_->size() : 0;
}

std::size_t JsonView::whole() const {
  if (value_ == nullptr) fail("missing");
  const double value = number_or(0);
  if (!(value >= 0 && value <= 0x1p40) || value != std::floor(value))
    fail(fmt::format("{:g} is not a usable count or index", value));
  return static_cast<std::size_t>(value);
}

std::size_t JsonView::index_into(const JsonView& list) const {
  const std::size_t index = whole();
  if (index >= list.size())
    fail(fmt::format("{} is out of range; there are {} {}", index, list.size(), list.path_));
  return index;
}

bool JsonView::flag() const {
  if (value_ != nullptr && !value_->is_boolean()) fail("expected true or false");
  return value_ != nullptr && value_->get<bool>();
}

double JsonView::number_or(double usual) const {
  if (value_ == nullptr) return usual;
  if (!value_->is_number() || !(std::abs(value_->get<double>()) <= 1e30)) fail("expected a number");
  return value_->get<double>();
}

std::vector<double> JsonView::numbers_or(std::vector<double> usual) const {
  if (value_ == nullptr) return usual;
  if (size() != usual.size()) fail(fmt::format("expected {} numbers", usual.size()));
  for (std::size_t i = 0; i < usual.size(); ++i) usual[i] = (*this)[i].number_or(0);
  return usual;
}

std::string_view JsonView::text() const {
  if (value_ == nullptr) return "";
  if (!value_->is_string()) fail("expected text");
  return value_->get_ref<const std::string&>();
}

void JsonView::fail(std::string_view cause) const {
  refuse("{}{}{}", path_, path_.empty() ? "" : ": ", cause);
}

}  // namespace pileup::import
