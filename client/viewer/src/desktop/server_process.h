#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pileup::viewer {

/// The pileup-server that is beside this program, run as a child. It ends with this object, and
/// with this process however that ends.
class ServerProcess {
 public:
  /// What it prints goes to `log`. Each of `variables` is NAME=VALUE. Throws std::runtime_error,
  /// with a line for the player.
  ServerProcess(std::vector<std::string> arguments, std::filesystem::path log,
                std::vector<std::string> variables = {});
  ~ServerProcess();
  ServerProcess(const ServerProcess&) = delete;
  ServerProcess& operator=(const ServerProcess&) = delete;

  bool has_ended();
  std::string output() const;
  /// The rest of the log's first line that has `words` in it.
  std::optional<std::string> logged_after(std::string_view words) const;

 private:
  std::filesystem::path log_;
  pid_t child_ = 0;
};

/// Where someone on the same network reaches a server that is bound to `bound`, as ADDR:PORT.
std::string address_for_friends(const std::string& bound);

}  // namespace pileup::viewer
