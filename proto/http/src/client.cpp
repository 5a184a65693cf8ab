#include "pileup/http/client.h"

#include <curl/curl.h>

#include <memory>

#include "pileup/base/text.h"

namespace pileup::http {
namespace {

using CurlHeaders = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

struct Transfer {
  HttpResponse& response;
  std::size_t max_body_bytes;
};

std::size_t keep_body(char* bytes, std::size_t, std::size_t size, void* download) {
  auto& [response, max_body_bytes] = *static_cast<Transfer*>(download);
  if (response.body.size() + size > max_body_bytes) return 0;
  response.body.append(bytes, size);
  return size;
}

std::size_t keep_header(char* bytes, std::size_t, std::size_t size, void* download) {
  const std::string_view line(bytes, size);
  if (const std::size_t colon = line.find(':'); colon != line.npos) {
    static_cast<Transfer*>(download)->response.headers[lower_case(line.substr(0, colon))] =
        trimmed(line.substr(colon + 1), " \t\r\n");
  }
  return size;
}

CurlHeaders header_list(const HttpHeaders& headers) {
  curl_slist* list = curl_slist_append(nullptr, "Expect:");  // Saves a round trip.
  for (const auto& [name, value] : headers) {
    list = curl_slist_append(list, (name + ": " + value).c_str());
  }
  return {list, curl_slist_free_all};
}

void follow_redirects(CURL* curl, bool secure) {
  curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L);
  curl_easy_setopt(curl, CURLOPT_MAXREDIRS, long{kMaxRedirects});
  curl_easy_setopt(curl, CURLOPT_POSTREDIR, long{CURL_REDIR_POST_301 | CURL_REDIR_POST_302});
  curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https");
}

}  // namespace

bool is_http_url(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  return (url.starts_with("http://") || url.starts_with("https://")) && is_plain_text(url) &&
         curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), CURLU_DISALLOW_USER) == CURLUE_OK;
}

Fetched fetch(const HttpRequest& request, const FetchOptions& options) {
  static const bool started = curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK;
  const CurlHeaders headers = header_list(request.headers);
  const std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> owner(curl_easy_init(),
                                                                  curl_easy_cleanup);
  CURL* curl = owner.get();
  if (!started || curl == nullptr) return {.error = "libcurl could not start"};

  Fetched fetched;
  Transfer download{fetched.response, options.max_body_bytes};
  curl_easy_setopt(curl, CURLOPT_URL, request.target.c_str());
  curl_easy_setopt(curl, CURLOPT_PROXY, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "Pileup");
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT_MS,
                   static_cast<long>(options.connect_limit.count()));
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(options.time_limit.count()));
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, keep_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &download);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, keep_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &download);
  if (request.method != "GET") {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.c_str());
    if (request.method != "POST")
      curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  }
  if (!options.from.empty())
    curl_easy_setopt(curl, CURLOPT_INTERFACE, ("host!" + options.from).c_str());
  if (options.follow_redirects) follow_redirects(curl, request.target.starts_with("https:"));

  const CURLcode code = curl_easy_perform(curl);
  long status = 0, request_bytes = 0;
  curl_off_t retry_after_s = 0;
  curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &request_bytes);
  curl_easy_getinfo(curl, CURLINFO_RETRY_AFTER, &retry_after_s);
  fetched.retry_after = std::chrono::seconds(retry_after_s);
  if (code == CURLE_OK || code == CURLE_WRITE_ERROR) {  // The second is keep_body()'s limit.
    fetched.response.status = static_cast<int>(status);
  } else {
    fetched.error = curl_easy_strerror(code);
    fetched.timed_out = code == CURLE_OPERATION_TIMEDOUT && request_bytes > 0;
  }
  return fetched;
}

}  // namespace pileup::http
