#include "desktop/listed_servers.h"

#include <nlohmann/json.hpp>

#include "pileup/physics/error.h"
#include "pileup/transport/address.h"

namespace pileup::viewer {

std::vector<std::string> read_server_list(const std::string& json) {
  const auto shallow = [](int depth, nlohmann::json::parse_event_t, nlohmann::json&) {
    if (depth > 8) throw InputError("it is not a list of Pileup servers");
    return true;
  };
  try {
    const nlohmann::json list = nlohmann::json::parse(json, shallow);
    if (list.at("format") != 1) throw InputError("it is from a newer release of Pileup");
    std::vector<std::string> addresses;
    for (const nlohmann::json& server : list.at("servers")) {
      if (addresses.size() == kMostListedServers) break;
      // A name would have to be looked up, and the menu would wait.
      addresses.push_back(transport::parse_address(server.at("address").get<std::string>()).text());
    }
    return addresses;
  } catch (const nlohmann::json::exception&) {
    throw InputError("it is not a list of Pileup servers");
  }
}

}  // namespace pileup::viewer
