// Typed reading of a level file. Every refusal names the file, the line and the key.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "level_file/scope.h"
#include "pileup/physics/handles.h"
#include "pileup/physics/mesh.h"

namespace pileup::import {

using Keys = std::vector<std::string>;

/// One value in a level file. It refers to its node and scope, which must outlive it.
class TomlField {
 public:
  TomlField(const TomlNode& node, Scope& scope, std::string_view key)
      : node_(&node), scope_(&scope), key_(key), line_(node.line) {}

  std::string_view key() const { return key_; }
  const TomlNode& node() const { return *node_; }
  Scope& scope() const { return *scope_; }
  /// "file:line".
  std::string where() const;
  [[noreturn]] void fail(std::string_view cause) const;

  double number() const;
  double number(double least, double most) const;
  float real() const { return static_cast<float>(number()); }
  float real(double least, double most) const { return static_cast<float>(number(least, most)); }
  std::int64_t whole(std::int64_t least, std::int64_t most) const;
  bool flag() const;
  /// As written, where text() fills in braces.
  const std::string& raw_text() const;
  std::string text() const;
  /// The index of its text in `names`, in any letter case.
  std::size_t choice(const Keys& names) const;
  Vec3 vec3() const;
  Position position() const;
  Quat rotation() const;
  Colour colour() const;

  bool is_list() const;
  bool is_table() const { return node_->type == TomlType::kTable; }
  std::vector<TomlField> list() const;
  /// `shape` shows what is wanted, as "[x, y, z]".
  std::vector<TomlField> list(std::size_t count, std::string_view shape) const;
  /// The entries of a table whose keys are the user's own.
  std::vector<TomlField> entries() const;

  /// Refuses any key of this table that is not in `keys`, and returns it.
  const TomlField& only(const Keys& keys) const;
  std::optional<TomlField> find(std::string_view key) const;
  TomlField need(std::string_view key) const;
  /// The one of `keys` that this table has.
  TomlField one_of(const Keys& keys) const;
  /// Leaves `value` alone if the key is not there.
  void read(std::string_view key, float& value) const;
  void read(std::string_view key, bool& value) const;
  void read(std::string_view key, Vec3& value) const;
  void read(std::string_view key, Filter& value) const;
  /// From the keys position, rotation and heading.
  Pose pose() const;

  /// Visits each item of this list, a table as often as its `repeat` and `if` say.
  void for_each(const std::function<void(const TomlField&)>& visit) const;
  /// Runs `work`, and blames this line for any InputError.
  void blame(const std::function<void()>& work) const;
  /// Runs a validate() of the physics, and blames the line of the key that it names.
  void check(const std::function<void()>& validate) const;

 private:
  [[noreturn]] void fail_type(std::string_view wanted) const;
  /// Follows the name of a list parameter to the list.
  const TomlNode& resolved() const;
  void repeat(const std::vector<TomlField>& counters, std::size_t next,
              const std::function<void(const TomlField&)>& visit) const;

  const TomlNode* node_;
  Scope* scope_;
  std::string_view key_;
  int line_;
  bool repeatable_ = false;
};

}  // namespace pileup::import
