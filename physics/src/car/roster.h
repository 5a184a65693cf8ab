#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "pileup/physics/handles.h"

namespace pileup::car {

/// Gives out cars' indices, handles and names.
class CarRoster {
 public:
  /// Takes the lowest free index, so that blocks stay full.
  CarId add(const std::string& name) {
    auto car = static_cast<std::uint32_t>(generations_.size());
    if (free_.empty()) {
      generations_.push_back(0), last_generations_.push_back(0);
    } else {
      std::ranges::pop_heap(free_, std::greater{});
      car = free_.back();
      free_.pop_back();
    }
    generations_[car] = last_generations_[car] = std::max(last_generations_[car] + 1, 1U);
    all_.insert(std::ranges::lower_bound(all_, car, {}, &CarId::index), id(car));
    if (!name.empty()) names_.emplace(name, car);
    return id(car);
  }
  void remove(std::uint32_t car, const std::string& name) {
    names_.erase(name);
    all_.erase(std::ranges::lower_bound(all_, car, {}, &CarId::index));
    generations_[car] = 0;
    free_.push_back(car);
    std::ranges::push_heap(free_, std::greater{});
  }

  /// Null for a free index.
  CarId id(std::uint32_t car) const { return {car, generations_[car]}; }
  bool contains(CarId car) const {
    return car && car.index < generations_.size() && generations_[car.index] == car.generation;
  }
  CarId find(std::string_view name) const {
    const auto found = names_.find(name);
    return found == names_.end() ? CarId{} : id(found->second);
  }
  std::span<const CarId> all() const { return all_; }

 private:
  std::vector<std::uint32_t> generations_, last_generations_, free_;
  std::vector<CarId> all_;
  std::map<std::string, std::uint32_t, std::less<>> names_;
};

}  // namespace pileup::car
