// The one table of a CarSpec's settings. Not part of the kit.
#pragma once

#include <variant>

#include "pileup/physics/car_spec.h"

namespace pileup {

/// Level files, the wire and the tuning panel all follow from these, and list no setting
/// themselves.
struct CarSetting {
  std::string_view key;
  std::variant<float CarSpec::*, int CarSpec::*, bool CarSpec::*, Drive CarSpec::*> member;
  float min, max;
  std::string_view unit, meaning;
  std::span<const std::string_view> choices = {};  ///< The names of an enumeration's values.

  template <class Value>
  bool is() const {
    return std::holds_alternative<Value CarSpec::*>(member);
  }
  /// A flag counts as 0 or 1, and a choice as its index.
  float get(const CarSpec& spec) const;
  /// Throws InputError, as validate() does, for a value out of range.
  void set(CarSpec& spec, float value) const;
};

/// All but the name and the shape. The wire goes by this order, so add only at the end.
std::span<const CarSetting> car_settings();

}  // namespace pileup
