#pragma once

#include <span>
#include <string>

#include "pileup/transport/status.h"

namespace pileup::list {

struct ListedServer {
  transport::Address address;
  std::string link;  ///< To its page; empty if it has none.
  transport::ServerStatus status;
};

std::string list_json(std::span<const ListedServer> servers);
std::string list_page(std::span<const ListedServer> servers);

}  // namespace pileup::list
