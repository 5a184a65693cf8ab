#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace pileup::fuzz {

/// One entrance for untrusted bytes.
struct Target {
  std::string_view name;
  /// May throw InputError. Any other exception is a fault, as is a crash.
  void (*run)(std::string_view input);
  /// Good inputs to start from, made by the product's own encoders.
  std::vector<std::string> (*seeds)();
};

std::vector<Target> targets();

/// Returns false if the target refused the input.
bool accepts(const Target& target, std::string_view input);

}  // namespace pileup::fuzz
