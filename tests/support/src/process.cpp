#include "pileup/testing/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>
#include <thread>

#include "pileup/base/files.h"

namespace pileup::testing {
namespace {

constexpr std::size_t kMaxOutputBytes = 256 << 20;

template <class Done>
bool poll_until(std::chrono::seconds limit, Done done) {
  const auto deadline = std::chrono::steady_clock::now() + limit;
  while (!done()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  return true;
}

}  // namespace

Process::Process(const std::vector<std::string>& command,
                 const std::vector<std::string>& environment) {
  std::vector<std::string> words{"env"};
  words.insert(words.end(), environment.begin(), environment.end());
  words.insert(words.end(), command.begin(), command.end());
  std::vector<char*> argv;
  for (std::string& word : words) argv.push_back(word.data());
  argv.push_back(nullptr);

  const auto out_path = output_.write("out", ""), err_path = output_.write("err", "");
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, out_path.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, err_path.c_str(), O_WRONLY, 0);
  const int error = posix_spawnp(&pid_, argv[0], &files, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw std::runtime_error("cannot start " + command.at(0));
}

Process::~Process() {
  if (!running()) return;
  kill(pid_, SIGKILL);
  waitpid(pid_, nullptr, 0);
}

bool Process::running() {
  int status = 0;
  if (!status_ && waitpid(pid_, &status, WNOHANG) == pid_) {
    status_ = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
  }
  return !status_;
}

int Process::wait(std::chrono::seconds limit) {
  if (!poll_until(limit, [&] { return !running(); })) {
    throw std::runtime_error("the process did not end; its log:\n" + err());
  }
  return *status_;
}

std::string Process::wait_for_log(std::string_view marker, std::chrono::seconds limit) {
  std::optional<std::string> rest;
  poll_until(limit, [&] {
    const bool ended = !running();
    const std::string log = err();
    const std::size_t start = log.find(marker), end = log.find('\n', start);
    if (end != std::string::npos) rest = log.substr(start, end - start).substr(marker.size());
    return rest || ended;
  });
  if (!rest) throw std::runtime_error("no '" + std::string(marker) + "' in the log:\n" + err());
  return *rest;
}

void Process::signal(int number) {
  if (running()) kill(pid_, number);
}

std::string Process::out() const { return read_file(output_.path() / "out", kMaxOutputBytes); }
std::string Process::err() const { return read_file(output_.path() / "err", kMaxOutputBytes); }

}  // namespace pileup::testing
