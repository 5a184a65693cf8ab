#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace pileup::import {

/// A place in a JSON document, where there may be nothing. Asking for what is not there, or for the
/// wrong type, throws InputError with the path, as "accessors[3].count: …".
class JsonView {
 public:
  static JsonView parse(std::string_view text);

  explicit operator bool() const { return value_ != nullptr; }
  bool is_object() const;
  bool is_text() const;
  JsonView operator[](std::string_view key) const;
  JsonView operator[](std::size_t index) const;
  /// The item of this list that `index` holds the number of.
  JsonView operator[](const JsonView& index) const;
  /// Of a list; 0 if there is nothing.
  std::size_t size() const;

  std::size_t whole() const;
  std::size_t whole_or(std::size_t usual) const { return value_ != nullptr ? whole() : usual; }
  /// Below the size of `list`.
  std::size_t index_into(const JsonView& list) const;
  bool flag() const;
  double number_or(double usual) const;
  /// As many as `usual` has.
  std::vector<double> numbers_or(std::vector<double> usual) const;
  /// Empty if there is nothing.
  std::string_view text() const;

  [[noreturn]] void fail(std::string_view cause) const;

 private:
  std::shared_ptr<const nlohmann::json> document_;
  const nlohmann::json* value_ = nullptr;
  std::string path_;
};

}  // namespace pileup::import
