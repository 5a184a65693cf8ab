#include "pileup/sdk/finder.h"

#include <algorithm>
#include <optional>

#include "hub_parts.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "pileup/transport/status.h"

namespace pileup {

struct ServerFinder::Parts {
  static constexpr std::size_t kMaxFound = 256;

  void ask(const transport::Address& server) {
    std::optional<transport::StatusQuery>& query = server.is_v4() ? over_v4 : over_v6;
    if (!query) query.emplace(hub->open_socket(server), *hub->clock);
    query->ask(server);
  }

  void collect(transport::StatusQuery& query) {
    for (const transport::StatusReply& answer : query.poll()) {
      if (found.size() == kMaxFound) return;
      const auto name = asked.find(answer.address);
      const bool on_lan = name == asked.end();
      // A name is listed once, however many of its addresses answer.
      if (!on_lan && std::ranges::count(found, name->second, &FoundServer::address) != 0) continue;
      found.push_back({.address = on_lan ? answer.address.text() : name->second,
                       .name = plain_text(answer.status.name),
                       .level = plain_text(answer.status.level),
                       .mode = plain_text(answer.status.mode),
                       .players = answer.status.players,
                       .max_players = answer.status.max_players,
                       .needs_password = answer.status.locked,
                       .on_lan = on_lan,
                       .rtt_ms = transport::to_seconds(answer.round_trip) * 1000});
    }
  }

  std::unique_ptr<Hub> own_hub;
  Hub::Parts* hub = nullptr;
  std::optional<transport::StatusQuery> over_v4, over_v6;
  std::map<transport::Address, std::string> asked;
  std::vector<FoundServer> found;
};

ServerFinder::ServerFinder() : parts_(std::make_unique<Parts>()) {
  parts_->own_hub = std::make_unique<Hub>();
  parts_->hub = &parts_->own_hub->parts();
}

ServerFinder::ServerFinder(Hub& hub) : parts_(std::make_unique<Parts>()) {
  parts_->hub = &hub.parts();
}

ServerFinder::~ServerFinder() = default;

void ServerFinder::ask(std::string_view address) {
  try {
    // A system may lack one family of addresses, so it is enough that any can be asked.
    std::exception_ptr failure;
    bool any_asked = false;
    for (const transport::Address& server : parts_->hub->resolve(std::string(address))) {
      try {
        parts_->ask(server);
        parts_->asked[server] = address;
        any_asked = true;
      } catch (const std::runtime_error&) {
        failure = std::current_exception();
      }
    }
    if (!any_asked) std::rethrow_exception(failure);
  } catch (const std::runtime_error& error) {
    throw InputError(error.what());
  }
}

void ServerFinder::search_lan(std::uint16_t port) {
  parts_->ask(transport::lan_broadcast(port != 0 ? port : transport::kDefaultPort));
}

const std::vector<FoundServer>& ServerFinder::update() {
  parts_->found.clear();
  if (parts_->over_v4) parts_->collect(*parts_->over_v4);
  if (parts_->over_v6) parts_->collect(*parts_->over_v6);
  return parts_->found;
}

}  // namespace pileup
