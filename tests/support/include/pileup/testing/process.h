#pragma once

#include <sys/types.h>

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "pileup/testing/files.h"

namespace pileup::testing {

/// A child process whose output is kept. One that still runs on destruction is killed.
class Process {
 public:
  /// `environment` holds NAME=value entries that add to, or replace, this process's own.
  explicit Process(const std::vector<std::string>& command,
                   const std::vector<std::string>& environment = {});
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  /// The exit status, or 128 plus the signal that ended it. Throws after `limit`.
  int wait(std::chrono::seconds limit = std::chrono::seconds(120));
  /// What follows `marker` on the first whole line of standard error that has it. Throws after
  /// `limit`, or when the process ends first.
  std::string wait_for_log(std::string_view marker,
                           std::chrono::seconds limit = std::chrono::seconds(60));
  void signal(int number);
  bool running();

  pid_t pid() const { return pid_; }
  std::string out() const;
  std::string err() const;

 private:
  TempDir output_;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

}  // namespace pileup::testing
