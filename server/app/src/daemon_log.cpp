#include "pileup/app/daemon_log.h"

#include <fmt/chrono.h>
#include <poll.h>
#include <spdlog/sinks/sink.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <condition_variable>
#include <map>
#include <nlohmann/json.hpp>
#include <thread>
#include <utility>

#include "pileup/base/log.h"

namespace pileup::app {

struct LogLine {
  spdlog::log_clock::time_point time;
  spdlog::level::level_enum level = spdlog::level::info;
  std::string text;
};

namespace {

constexpr std::chrono::milliseconds kLastLinesLimit{300};
constexpr std::size_t kMaxFolds = 1024;

std::string line_text(const LogLine& line, bool json) {
  const auto ms =
      std::chrono::duration_cast<std::chrono::milliseconds>(line.time.time_since_epoch()).count();
  const std::string time =
      fmt::format("{:%Y-%m-%dT%H:%M:%S}.{:03}Z", fmt::gmtime(std::time_t{ms / 1000}), ms % 1000);
  const std::string level = spdlog::level::to_string_view(line.level).data();
  if (!json) return fmt::format("{} {}: {}\n", time, level, line.text);
  return nlohmann::ordered_json{{"time", time}, {"level", level}, {"message", line.text}}.dump(
             -1, ' ', false, nlohmann::json::error_handler_t::replace) +
         "\n";
}

/// What lines that fold together have in common: a warning without its words that hold a digit.
std::string fold_key(const LogLine& line) {
  if (line.level < spdlog::level::warn) return line.text;
  std::string key;
  for (std::size_t start = 0, end = 0; start < line.text.size(); start = end + 1) {
    end = std::min(line.text.find(' ', start), line.text.size());
    const std::string_view word = std::string_view(line.text).substr(start, end - start);
    key += word.find_first_of("0123456789") == word.npos ? word : "#";
  }
  return key;
}

}  // namespace

class DaemonLog::Sink : public spdlog::sinks::sink {
 public:
  Sink(int descriptor, const LogLimits& limits) : descriptor_(descriptor), limits_(limits) {}

  void log(const spdlog::details::log_msg& message) override {
    const std::lock_guard lock(mutex_);
    if (waiting_.size() >= limits_.waiting_lines) {
      ++dropped_;
      return;
    }
    waiting_.push_back(
        {message.time, message.level, {message.payload.data(), message.payload.size()}});
    wake_.notify_all();
  }
  void flush() override {}
  void set_pattern(const std::string&) override {}
  void set_formatter(std::unique_ptr<spdlog::formatter>) override {}

  void write_until_closed() {
    std::vector<LogLine> lines;
    for (bool last = false; !last; lines.clear()) {
      std::unique_lock lock(mutex_);
      const auto has_work = [&] { return closing_ || !waiting_.empty(); };
      if (folds_.empty()) {
        wake_.wait(lock, has_work);
      } else {
        wake_.wait_until(lock, window_end_, has_work);
      }
      lines.swap(waiting_);
      const std::size_t dropped = std::exchange(dropped_, 0);
      last = closing_;
      lock.unlock();

      if (std::chrono::steady_clock::now() >= window_end_) end_window();
      for (LogLine& line : lines) fold_or_write(std::move(line));
      if (dropped != 0) {
        write_line({spdlog::log_clock::now(), spdlog::level::warn,
                    fmt::format("{} lines were dropped: the log was not read in time", dropped)});
      }
    }
    end_window();
    const std::lock_guard lock(mutex_);
    closed_ = true;
    wake_.notify_all();
  }

  void close() {
    std::unique_lock lock(mutex_);
    closing_ = true;
    wake_.notify_all();
    wake_.wait_for(lock, kLastLinesLimit, [&] { return closed_; });
  }

  std::atomic<bool> json{false};

 private:
  struct Fold {
    int count = 0;
    LogLine latest;
  };

  void fold_or_write(LogLine line) {
    std::string key = fold_key(line);
    if (folds_.size() >= kMaxFolds && !folds_.contains(key)) return write_line(line);
    Fold& fold = folds_[std::move(key)];
    if (++fold.count <= limits_.repeats) return write_line(line);
    fold.latest = std::move(line);
  }

  void end_window() {
    for (auto& [key, fold] : folds_) {
      if (fold.count <= limits_.repeats) continue;
      fold.latest.text += fmt::format(" (repeated {} more times)", fold.count - limits_.repeats);
      write_line(fold.latest);
    }
    folds_.clear();
    window_end_ = std::chrono::steady_clock::now() + limits_.window;
  }

  /// A line that cannot be written, as to a full disk, is given up.
  void write_line(const LogLine& line) const {
    const std::string text = line_text(line, json);
    for (std::size_t done = 0; done < text.size();) {
      const ssize_t count = write(descriptor_, text.data() + done, text.size() - done);
      if (count > 0) {
        done += static_cast<std::size_t>(count);
      } else if (count < 0 && (errno == EAGAIN || errno == EINTR)) {
        pollfd output{descriptor_, POLLOUT, 0};
        poll(&output, 1, -1);
      } else {
        return;
      }
    }
  }

  const int descriptor_;
  const LogLimits limits_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::vector<LogLine> waiting_;
  std::size_t dropped_ = 0;
  bool closing_ = false;
  bool closed_ = false;
  // Only the writing thread uses these.
  std::map<std::string, Fold> folds_;
  std::chrono::steady_clock::time_point window_end_;
};

DaemonLog::DaemonLog(int descriptor, const LogLimits& limits)
    : sink_(std::make_shared<Sink>(descriptor, limits)) {
  // Never joined: it may be stuck in a write for good.
  std::thread([sink = sink_] { sink->write_until_closed(); }).detach();
  spdlog::set_default_logger(std::make_shared<spdlog::logger>("", sink_));
}

DaemonLog::~DaemonLog() {
  log::to_standard_error();
  sink_->close();
}

void DaemonLog::configure(std::string_view level, std::string_view format) {
  spdlog::default_logger_raw()->set_level(spdlog::level::from_str(std::string(level)));
  sink_->json = format == "json";
}

}  // namespace pileup::app
