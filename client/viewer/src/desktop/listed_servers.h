#pragma once

#include <string>
#include <vector>

namespace pileup::viewer {

constexpr std::size_t kMostListedServers = 200;

/// The first addresses in a server list's JSON, all numeric. Throws InputError.
std::vector<std::string> read_server_list(const std::string& json);

}  // namespace pileup::viewer
