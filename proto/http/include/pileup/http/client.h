#pragma once

#include <chrono>
#include <string>

#include "pileup/http/message.h"

namespace pileup::http {

inline constexpr int kMaxRedirects = 5;

struct FetchOptions {
  std::chrono::milliseconds connect_limit{3000};
  std::chrono::milliseconds time_limit{30'000};  ///< For all of it, redirects included.
  std::size_t max_body_bytes = 256 << 20;        ///< The rest is not read.
  /// With the same method and body, except after a 303. Authorization goes only to the first host,
  /// and https never leads to http.
  bool follow_redirects = false;
  std::string from;  ///< Which of this machine's addresses to ask from. Empty: any.
};

struct Fetched {
  HttpResponse response{.status = 0};  ///< Status 0: there was no answer.
  std::string error;                   ///< Why not. It never quotes the URL, which may be secret.
  bool timed_out = false;              ///< It connected, so the request may have been carried out.
  std::chrono::seconds retry_after{};  ///< From the header of that name, in either of its forms.
};

/// Whether it is an http or https URL with a host, and with no user name.
bool is_http_url(const std::string& url);

/// Sends one request and waits for the answer. It uses no proxy.
Fetched fetch(const HttpRequest& request, const FetchOptions& options = {});

}  // namespace pileup::http
