#include "pileup/base/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include "pileup/base/text.h"

namespace pileup::log {
namespace {

constexpr std::size_t kMaxLineBytes = 4096;

spdlog::level::level_enum to_spdlog(Level level) {
  namespace to = spdlog::level;
  return std::array{to::debug, to::info, to::warn, to::err}[static_cast<std::size_t>(level)];
}

}  // namespace

void write(Level level, fmt::string_view format, fmt::format_args args) {
  spdlog::logger& logger = *spdlog::default_logger_raw();
  if (!logger.should_log(to_spdlog(level))) return;
  logger.log(to_spdlog(level), plain_text(fmt::vformat(format, args), kMaxLineBytes));
}

void to_standard_error(Level least) {
  auto logger =
      std::make_shared<spdlog::logger>("", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern("%H:%M:%S.%e %l: %v");
  logger->set_level(to_spdlog(least));
  spdlog::set_default_logger(std::move(logger));
}

}  // namespace pileup::log
