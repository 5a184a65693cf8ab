#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

#include "pileup/transport/address.h"

namespace pileup::http {

/// Names are in lower case in a message that was received.
using HttpHeaders = std::map<std::string, std::string, std::less<>>;
using QueryArguments = std::map<std::string, std::string>;

struct HttpRequest {
  std::string method = "GET";
  std::string target;  ///< For a server, the path and query. For a client, the whole URL.
  HttpHeaders headers;
  std::string body;
  transport::Address peer;  ///< For a server: who asks, as far as trusted proxies tell.

  /// Empty if there is none.
  std::string header(std::string_view name) const;
  std::string_view path() const { return std::string_view(target).substr(0, target.find('?')); }
  QueryArguments query() const;
};

struct HttpResponse {
  int status = 200;
  HttpHeaders headers;
  std::string body;
  /// Follows `body`, and is not copied: it must outlive the server.
  std::string_view file;
};

/// Who sent a request that came from `request.peer`. Each proxy adds its client to X-Forwarded-For,
/// and only what a trusted one added is believed.
transport::Address original_peer(const HttpRequest& request,
                                 std::span<const transport::AddressRange> trusted_proxies);

/// With %XX for all that may not stand in a URL's query or fragment.
std::string url_encoded(std::string_view text);

}  // namespace pileup::http
