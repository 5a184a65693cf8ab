// Logging through spdlog's default logger, without the cost of its headers.
#pragma once

#include <fmt/core.h>

namespace pileup::log {

enum class Level { kDebug, kInfo, kWarn, kError };

/// Writes one line. Whatever in it is not plain text is replaced, so users' text is safe to log.
void write(Level level, fmt::string_view format, fmt::format_args args);

/// Sends the log to standard error, which spdlog does not do by default.
void to_standard_error(Level least = Level::kInfo);

template <class... Args>
void debug(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kDebug, format, fmt::make_format_args(args...));
}
template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kInfo, format, fmt::make_format_args(args...));
}
template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kWarn, format, fmt::make_format_args(args...));
}
template <class... Args>
void error(fmt::format_string<Args...> format, Args&&... args) {
  write(Level::kError, format, fmt::make_format_args(args...));
}

}  // namespace pileup::log
