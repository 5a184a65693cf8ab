// The other end of the admin port, for `pileup-server admin`.
#pragma once

#include <map>
#include <string>

#include "pileup/transport/address.h"

namespace pileup::admin {

struct ApiCall {
  /// A route under /api/, or "health".
  std::string route;
  /// Those that are empty are left out.
  std::map<std::string, std::string> arguments;
  bool json = false;  ///< Give the server's answer as it is, rather than as text.
};

/// Returns what to print. Throws InputError if the server found the call bad, and
/// std::runtime_error for any other failure.
std::string call_api(const transport::HostPort& server, const std::string& token,
                     const ApiCall& call);

}  // namespace pileup::admin
