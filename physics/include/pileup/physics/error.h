#pragma once

#include <stdexcept>

namespace pileup {

/// A refused value, file or argument. The message is one line that says where and why.
/// Programs print it and exit with status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace pileup
