// Containers whose items keep their indices, and their buffers when they are reused.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "collision/aabb_tree.h"

namespace pileup::rigid {

using namespace collision;

/// Makes room for `count` items, in steps that double, so that a busier tick allocates nothing.
template <class Item>
void make_room(std::vector<Item>& items, std::size_t count) {
  if (count > items.capacity()) items.reserve(2 * count);
}

template <class Item>
class Pool {
 public:
  /// The item is as its last holder left it.
  std::uint32_t take() {
    if (free_.empty()) {
      items_.emplace_back();
      free_.reserve(items_.capacity());
      return static_cast<std::uint32_t>(items_.size() - 1);
    }
    const std::uint32_t index = free_.back();
    free_.pop_back();
    return index;
  }
  void release(std::uint32_t index) { free_.push_back(index); }
  /// Makes room for about `count` items, in steps that double.
  void expect(std::size_t count) {
    if (count <= items_.capacity()) return;
    items_.reserve(2 * count);
    free_.reserve(2 * count);
  }

  Item& operator[](std::uint32_t index) { return items_[index]; }
  const Item& operator[](std::uint32_t index) const { return items_[index]; }
  /// Free ones included.
  std::size_t size() const { return items_.size(); }
  std::size_t capacity() const { return items_.capacity(); }

 private:
  std::vector<Item> items_;
  std::vector<std::uint32_t> free_;
};

/// A pool whose items have handles and, in `def.name`, names. It also lists what changed.
template <class Id, class Item>
class Registry {
 public:
  Id add(const std::string& name) {
    const std::uint32_t index = items_.take();
    slots_.resize(items_.size());
    make_room(noted_, items_.size());
    make_room(changed_, items_.size());
    Slot& slot = slots_[index];
    slot = {.generation = std::max(slot.generation + 1, 1U), .live = true};
    const Id id{index, slot.generation};
    all_.insert(std::ranges::lower_bound(all_, index, {}, &Id::index), id);
    if (!name.empty()) names_.emplace(name, id);
    return id;
  }
  void remove(std::uint32_t index) {
    names_.erase(items_[index].def.name);
    all_.erase(std::ranges::lower_bound(all_, index, {}, &Id::index));
    slots_[index].live = false;
    items_.release(index);
  }

  bool contains(Id id) const {
    return id.index < slots_.size() && slots_[id.index].live &&
           slots_[id.index].generation == id.generation;
  }
  Id id(std::uint32_t index) const { return {index, slots_[index].generation}; }
  Id find(std::string_view name) const {
    const auto found = names_.find(name);
    return found == names_.end() ? Id{} : found->second;
  }
  std::span<const Id> all() const { return all_; }
  Item& operator[](std::uint32_t index) { return items_[index]; }
  const Item& operator[](std::uint32_t index) const { return items_[index]; }

  void note_change(std::uint32_t index) {
    if (!slots_[index].noted) noted_.push_back(id(index));
    slots_[index].noted = true;
  }
  /// Makes what was noted since the last call the list of changed().
  void publish_changes() {
    for (const Id noted : noted_) slots_[noted.index].noted = false;
    changed_ = noted_;
    noted_.clear();
  }
  std::span<const Id> changed() const { return changed_; }

 private:
  struct Slot {
    std::uint32_t generation = 0;
    bool live = false;
    bool noted = false;
  };

  Pool<Item> items_;
  std::vector<Slot> slots_;
  std::vector<Id> all_, noted_, changed_;
  std::map<std::string, Id, std::less<>> names_;
};

/// One end of an item that joins two things, such as a joint. Each thing has a list of its ends.
struct End {
  std::uint32_t code = kNone;

  static End of(std::uint32_t item, std::uint32_t side) { return {2 * item + side}; }
  std::uint32_t item() const { return code / 2; }
  std::uint32_t side() const { return code % 2; }
  explicit operator bool() const { return code != kNone; }
};

struct EndLinks {
  End next, previous;
};

/// Items have `links`, one for each side.
template <class Items>
void link_end(Items& items, End& first, End end) {
  items[end.item()].links[end.side()] = {first, {}};
  if (first) items[first.item()].links[first.side()].previous = end;
  first = end;
}

template <class Items>
void unlink_end(Items& items, End& first, End end) {
  const auto [next, previous] = items[end.item()].links[end.side()];
  if (next) items[next.item()].links[next.side()].previous = previous;
  (previous ? items[previous.item()].links[previous.side()].next : first) = next;
}

/// Calls `visit(item, side)`, which may unlink that item.
template <class Items, class Visit>
void for_each_end(const Items& items, End end, const Visit& visit) {
  while (end) {
    const End next = items[end.item()].links[end.side()].next;
    visit(end.item(), end.side());
    end = next;
  }
}

}  // namespace pileup::rigid
