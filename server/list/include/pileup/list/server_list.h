#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "pileup/http/message.h"
#include "pileup/transport/status.h"

namespace pileup::list {

inline constexpr std::uint16_t kDefaultListPort = 7456;

/// A list of servers. One is shown while it announces itself, and also answers a status query at
/// the address that it announced from. Any thread may call it.
class ServerList {
 public:
  static constexpr std::size_t kMaxListed = 1000;
  /// Those that have yet to answer. Past this, the oldest is forgotten.
  static constexpr std::size_t kMaxUnanswered = 256;
  /// Of both kinds, from an IPv4 address or an IPv6 /64.
  static constexpr std::size_t kMaxPerAddress = 16;

  /// It asks through `socket`. The clock must outlive it.
  ServerList(std::unique_ptr<transport::Socket> socket, const transport::Clock& clock);

  /// POST /announce, GET /servers.json, and the page at /.
  http::HttpResponse answer(const http::HttpRequest& request);
  /// Asks, hears and forgets. Call it several times a second.
  void update();

 private:
  struct ListEntry {
    transport::Time first_announced{}, announced{}, answered{}, next_question{};
    std::uint16_t web_port = 0;
    std::optional<transport::ServerStatus> status;
  };
  using Entries = std::map<transport::Address, ListEntry>;

  http::HttpResponse announce(const http::HttpRequest& request);
  void make_room_for_unanswered();
  std::size_t count_listed() const;
  void render();

  const transport::Clock& clock_;
  std::mutex mutex_;
  transport::StatusQuery query_;
  Entries entries_;
  std::string json_, page_;  ///< Made when something has changed, and not for each visitor.
  bool changed_ = true;
};

}  // namespace pileup::list
