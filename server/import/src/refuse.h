#pragma once

#include <fmt/core.h>

#include <span>
#include <string>
#include <string_view>

namespace pileup::import {

/// Throws InputError. What is not plain text is replaced, since messages quote users' files.
[[noreturn]] void refuse_with(fmt::string_view format, fmt::format_args args);

template <class... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  refuse_with(format, fmt::make_format_args(args...));
}

/// In quotes, and cut to a length that suits a message.
std::string in_quotes(std::string_view text);

/// To two significant figures, as a value to suggest.
std::string roughly(double value);

/// `; did you mean "name"?` with the nearest of `names`, or nothing if there are none.
std::string did_you_mean(std::string_view word, std::span<const std::string> names);

}  // namespace pileup::import
