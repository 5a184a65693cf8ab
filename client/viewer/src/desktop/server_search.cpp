#include "desktop/server_search.h"

#include <fmt/format.h>

#include <thread>

#include "desktop/listed_servers.h"
#include "pileup/base/text.h"
#include "pileup/http/client.h"
#include "pileup/physics/error.h"

namespace pileup::viewer {
namespace {

std::vector<std::string> fetch_server_list(std::string url) {
  if (url.find("://") == std::string::npos) url = "http://" + url;
  url = std::string(trimmed(url, " /")) + "/servers.json";
  if (!http::is_http_url(url)) throw InputError("that is not an http or https address");
  const http::Fetched fetched =
      http::fetch({.target = url}, {.time_limit = std::chrono::seconds(10),
                                    .max_body_bytes = 1 << 20,
                                    .follow_redirects = true});
  if (!fetched.error.empty()) throw InputError(fetched.error);
  if (fetched.response.status != 200)
    throw InputError(fmt::format("it answered with status {}", fetched.response.status));
  return read_server_list(fetched.response.body);
}

}  // namespace

void ServerSearch::add_list(const std::string& url) {
  // Detached, so that leaving the menu never waits for a slow list.
  std::packaged_task<std::vector<std::string>(std::string)> task(fetch_server_list);
  list_ = task.get_future();
  std::thread(std::move(task), url).detach();
  list_problem_.clear();
}

void ServerSearch::take_list() {
  try {
    for (std::string& address : list_.get())
      if (std::ranges::count(addresses_, address) == 0) addresses_.push_back(std::move(address));
    until_asking_s_ = 0;
  } catch (const InputError& error) {
    list_problem_ = plain_text(fmt::format("No server list: {}", error.what()), 200);
  }
}

const std::vector<FoundServer>& ServerSearch::update(float seconds) {
  constexpr float kInterval = 4;
  if (list_.valid() && list_.wait_for(std::chrono::seconds(0)) == std::future_status::ready)
    take_list();
  until_asking_s_ -= seconds;
  if (until_asking_s_ <= 0) {
    until_asking_s_ = kInterval;
    if (search_lan_) finder_.search_lan();
    // Looking up a name that is unknown can take seconds, so each is tried only once.
    std::erase_if(addresses_, [&](const std::string& address) {
      try {
        finder_.ask(address);
      } catch (const InputError&) {
        return true;
      }
      return false;
    });
  }
  return finder_.update();
}

}  // namespace pileup::viewer
