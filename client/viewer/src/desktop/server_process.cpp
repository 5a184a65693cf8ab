#include "desktop/server_process.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <fstream>

#include "pileup/base/files.h"
#include "pileup/transport/address.h"

namespace pileup::viewer {

ServerProcess::ServerProcess(std::vector<std::string> arguments, std::filesystem::path log,
                             std::vector<std::string> variables)
    : log_(std::move(log)) {
  std::string program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("pileup-server");
  if (access(program.c_str(), X_OK) != 0)
    throw std::runtime_error(program + " is missing; install the package pileup-server");
  std::vector<char*> words{program.data()};
  for (std::string& argument : arguments) words.push_back(argument.data());
  words.push_back(nullptr);
  std::vector<char*> environment;
  environment.reserve(variables.size());
  for (std::string& variable : variables) environment.push_back(variable.data());
  for (char** inherited = environ; *inherited != nullptr; ++inherited) {
    const std::string_view name(*inherited, std::strcspn(*inherited, "=") + 1);
    const auto is_replaced = [&](const std::string& given) { return given.starts_with(name); };
    if (std::ranges::none_of(variables, is_replaced)) environment.push_back(*inherited);
  }
  environment.push_back(nullptr);
  write_file(log_, "", FileAccess::kOwnerOnly);

  child_ = fork();
  if (child_ < 0)
    throw std::runtime_error(fmt::format("cannot start a server: {}", std::strerror(errno)));
  if (child_ > 0) return;
  prctl(PR_SET_PDEATHSIG, SIGINT);
  const int output = open(log_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);
  if (output >= 0 && dup2(output, STDOUT_FILENO) >= 0 && dup2(output, STDERR_FILENO) >= 0)
    execve(words[0], words.data(), environment.data());
  _exit(1);
}

ServerProcess::~ServerProcess() {
  if (has_ended()) return;
  kill(child_, SIGINT);  // SIGTERM could start a drain.
  waitpid(child_, nullptr, 0);
}

bool ServerProcess::has_ended() {
  if (child_ != 0 && waitpid(child_, nullptr, WNOHANG) != 0) child_ = 0;
  return child_ == 0;
}

std::string ServerProcess::output() const {
  std::string text(64 << 10, '\0');
  std::ifstream file(log_);
  text.resize(static_cast<std::size_t>(file.read(text.data(), std::ssize(text)).gcount()));
  return text;
}

std::optional<std::string> ServerProcess::logged_after(std::string_view words) const {
  const std::string text = output();
  const std::size_t start = text.find(words), end = text.find('\n', start);
  if (end == std::string::npos) return {};
  return text.substr(start + words.size(), end - start - words.size());
}

std::string address_for_friends(const std::string& bound) {
  transport::Address address = transport::parse_address(bound);
  ifaddrs* first = nullptr;
  if (!address.is_any() || getifaddrs(&first) != 0) return bound;
  address = transport::Address::loopback(address.port);
  for (const ifaddrs* each = first; each != nullptr && address.is_loopback();
       each = each->ifa_next) {
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET ||
        (each->ifa_flags & IFF_RUNNING) == 0)
      continue;
    std::memcpy(&address.ip[12], &reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr,
                4);
  }
  freeifaddrs(first);
  return address.text();
}

}  // namespace pileup::viewer
