#include "pileup/list/server_list.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "list_page.h"
#include "pileup/base/text.h"

namespace pileup::list {
namespace {

using std::chrono::seconds;

constexpr seconds kQuestionInterval{10}, kFirstQuestionsInterval{2};
constexpr seconds kSilenceLimit{35}, kFirstSilenceLimit{7};
constexpr seconds kAnnouncementLifetime{200};
constexpr std::size_t kMaxAnnouncementBytes = 256;

http::HttpResponse list_response(int status, const char* type, std::string body) {
  return {status,
          {{"Content-Type", type},
           {"Cache-Control", "no-cache"},
           {"Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'"},
           {"X-Content-Type-Options", "nosniff"}},
          std::move(body)};
}

http::HttpResponse list_message(int status, const char* key, const std::string& text) {
  return list_response(status, "application/json", nlohmann::json{{key, text}}.dump() + "\n");
}

std::optional<std::uint16_t> port_in(const nlohmann::json& announcement, const char* key) {
  const nlohmann::json port = announcement.value(key, nlohmann::json(0U));
  if (!port.is_number_unsigned() || port.get<std::uint64_t>() > 65535) return {};
  return port.get<std::uint16_t>();
}

}  // namespace

ServerList::ServerList(std::unique_ptr<transport::Socket> socket, const transport::Clock& clock)
    : clock_(clock),
      query_(std::move(socket), clock, transport::StatusQuery::Answers::kOnlyTheAsked) {
  render();
}

http::HttpResponse ServerList::answer(const http::HttpRequest& request) {
  const std::string_view path = trimmed(request.path(), "/");
  const std::lock_guard lock(mutex_);
  if (path == "announce" && request.method == "POST") return announce(request);
  if (request.method != "GET" && request.method != "HEAD")
    return list_message(405, "error", "this takes only GET");
  if (path.empty()) return list_response(200, "text/html; charset=utf-8", page_);
  if (path != "servers.json") return list_message(404, "error", "there is no such page");
  http::HttpResponse response = list_response(200, "application/json", json_);
  response.headers["Access-Control-Allow-Origin"] = "*";
  return response;
}

http::HttpResponse ServerList::announce(const http::HttpRequest& request) {
  // A page could otherwise have its visitors list a private server of theirs.
  if (!request.header("origin").empty())
    return list_message(403, "error", "pages may not announce");
  const auto body = nlohmann::json::parse(
      request.body.size() <= kMaxAnnouncementBytes ? request.body : "", nullptr, false);
  const bool known_format = body.is_object() && body.value("format", nlohmann::json()) == 1;
  const auto port = known_format ? port_in(body, "port") : std::nullopt;
  const auto web_port = known_format ? port_in(body, "web_port") : std::nullopt;
  if (!port || *port == 0 || !web_port)
    return list_message(400, "error", R"(expected {"format":1,"port":N,"web_port":N})");

  const transport::Address address{request.peer.ip, *port};
  if (!entries_.contains(address)) {
    const auto subscriber = transport::AddressRange::subscriber(address);
    const auto from_there = std::ranges::count_if(
        entries_, [&](const auto& entry) { return subscriber.contains(entry.first); });
    if (static_cast<std::size_t>(from_there) >= kMaxPerAddress)
      return list_message(429, "error", "too many servers are listed from this address");
    if (count_listed() >= kMaxListed) return list_message(503, "error", "the list is full");
    make_room_for_unanswered();
    entries_[address].first_announced = clock_.now();
  }
  ListEntry& entry = entries_[address];
  entry.announced = clock_.now();
  entry.web_port = *web_port;
  return list_message(entry.status ? 200 : 202, "address", address.text());
}

std::size_t ServerList::count_listed() const {
  return static_cast<std::size_t>(std::ranges::count_if(
      entries_, [](const auto& entry) { return entry.second.status.has_value(); }));
}

void ServerList::make_room_for_unanswered() {
  if (entries_.size() - count_listed() < kMaxUnanswered) return;
  entries_.erase(std::ranges::min_element(entries_, {}, [](const auto& entry) {
    return std::pair(entry.second.status.has_value(), entry.second.first_announced);
  }));
}

void ServerList::update() {
  const std::lock_guard lock(mutex_);
  const transport::Time now = clock_.now();
  for (const transport::StatusReply& reply : query_.poll()) {
    const auto found = entries_.find(reply.address);
    if (found == entries_.end() || (!found->second.status && count_listed() >= kMaxListed))
      continue;
    found->second.status = reply.status;
    found->second.answered = now;
    changed_ = true;
  }
  query_.forget_answers();
  changed_ |= 0 != std::erase_if(entries_, [&](const auto& each) {
                const ListEntry& entry = each.second;
                if (!entry.status) return now - entry.first_announced >= kFirstSilenceLimit;
                return now - entry.answered >= kSilenceLimit ||
                       now - entry.announced >= kAnnouncementLifetime;
              });
  for (auto& [address, entry] : entries_) {
    if (now < entry.next_question) continue;
    entry.next_question = now + (entry.status ? kQuestionInterval : kFirstQuestionsInterval);
    query_.ask(address);
  }
  if (changed_) render();
}

void ServerList::render() {
  std::vector<ListedServer> servers;
  for (const auto& [address, entry] : entries_) {
    if (!entry.status) continue;
    const transport::Address page{address.ip, entry.web_port};
    servers.push_back(
        {address, page.port == 0 ? "" : "http://" + page.text() + "/", *entry.status});
  }
  std::ranges::stable_sort(servers, std::greater{},
                           [](const ListedServer& server) { return server.status.players; });
  json_ = list_json(servers);
  page_ = list_page(servers);
  changed_ = false;
}

}  // namespace pileup::list
