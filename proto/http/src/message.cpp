#include "pileup/http/message.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "pileup/base/text.h"
#include "pileup/physics/error.h"

namespace pileup::http {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string url_decoded(std::string text) {
  std::ranges::replace(text, '+', ' ');
  int size = 0;
  const CurlText plain(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  return {plain.get(), static_cast<std::size_t>(size)};
}

}  // namespace

std::string HttpRequest::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

QueryArguments HttpRequest::query() const {
  QueryArguments arguments;
  for (std::size_t start = path().size() + 1, end = 0; start < target.size(); start = end + 1) {
    end = std::min(target.find('&', start), target.size());
    const std::string pair = target.substr(start, end - start),
                      name = pair.substr(0, pair.find('='));
    if (name.empty()) continue;
    arguments[url_decoded(name)] = url_decoded(pair.substr(std::min(name.size() + 1, pair.size())));
  }
  return arguments;
}

transport::Address original_peer(const HttpRequest& request,
                                 std::span<const transport::AddressRange> trusted_proxies) {
  transport::Address peer = request.peer;
  const auto holds_peer = [&](const transport::AddressRange& range) {
    return range.contains(peer);
  };
  std::string chain = request.header("x-forwarded-for");
  while (!chain.empty() && std::ranges::any_of(trusted_proxies, holds_peer)) {
    const std::size_t start = chain.rfind(',') + 1;  // 0 if there is none.
    try {
      peer.ip = transport::parse_address(trimmed(std::string_view(chain).substr(start))).ip;
    } catch (const InputError&) {
      break;
    }
    chain.resize(start == 0 ? 0 : start - 1);
  }
  return peer;
}

std::string url_encoded(std::string_view text) {
  const std::string ended(text);
  return CurlText(curl_easy_escape(nullptr, ended.c_str(), static_cast<int>(ended.size())),
                  curl_free)
      .get();
}

}  // namespace pileup::http
