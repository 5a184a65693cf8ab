#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <string>
#include <unordered_map>
#include <vector>

namespace pileup::replication {

/// Facts in the order in which they last changed. Each subscriber is only a cursor: it goes through
/// at its own pace, misses no fact's final state, and skips the states that it was too slow for. A
/// fact is encoded once for all subscribers.
class ChangeLog {
 public:
  /// More ended facts than this are forgotten, even if a subscriber has yet to hear of them.
  static constexpr std::size_t kMostEnded = 65'536;

  struct Key {
    std::uint32_t type = 0;
    std::uint64_t id = 0;
    std::string name;
    auto operator<=>(const Key&) const = default;
  };
  struct Cursor {
    std::uint64_t read = 0;
    std::uint64_t since = 0;  ///< Facts that had ended by then are nothing to this subscriber.
    /// The subscriber needs no ended fact up to here.
    std::uint64_t passed() const { return read > since ? read : since; }
  };
  /// Appends the bytes of a fact as it is now.
  using Describe = std::function<void(const Key&, std::string&)>;

  explicit ChangeLog(Describe describe) : describe_(std::move(describe)) {}

  /// The fact is new or has changed. It is described when a subscriber first gets to it.
  void touch(const Key& key);
  /// The same, but the caller appends its bytes to the result at once.
  std::string& set(const Key& key);
  /// As set(), for the last word on a fact, which only present subscribers need.
  std::string& end(const Key& key);
  bool contains(const Key& key) const { return facts_.contains(key); }
  std::size_t size() const { return facts_.size(); }
  /// Ended facts included, until they are forgotten.
  void for_each_key(const auto& visit) const {
    for (const auto& [key, fact] : facts_) visit(key);
  }
  /// Cursors must then be made anew.
  void clear();

  Cursor new_cursor() const { return {0, newest_}; }
  bool has_unread(const Cursor& cursor) const { return cursor.read < newest_; }
  /// Appends the next fact, if there is one. Threads may call it at once.
  void read_one(Cursor& cursor, std::string& out);

  /// Frees the ended facts that every subscriber has passed, and those over kMostEnded.
  void forget(std::uint64_t passed_by_all);
  /// Whether the subscriber needed a fact that is forgotten.
  bool left_behind(const Cursor& cursor) const { return cursor.passed() < forgotten_; }

 private:
  struct Fact {
    std::uint64_t version = 0;
    bool described = false;
    bool ended = false;
    std::string bytes;
  };
  struct Hash {
    std::size_t operator()(const Key& key) const;
  };
  using Facts = std::unordered_map<Key, Fact, Hash>;
  /// Out of date once its fact has changed again.
  struct Change {
    std::uint64_t version;
    Facts::value_type* fact;
    bool stale() const { return fact->second.version != version; }
  };

  Fact& change(const Key& key, bool described, bool ended);

  Describe describe_;
  Facts facts_;
  std::vector<Change> changes_;  ///< By rising version.
  std::uint64_t newest_ = 0;
  std::uint64_t forgotten_ = 0;
  std::size_t ended_ = 0;
};

}  // namespace pileup::replication
