#include "pileup/admin/webhook.h"

#include <algorithm>

#include "json.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/http/client.h"
#include "pileup/physics/error.h"
#include "pileup/transport/keys.h"

namespace pileup::admin {

Webhook::Webhook(WebhookOptions options) : options_(std::move(options)) {
  if (!http::is_http_url(options_.url))
    throw InputError("webhook: expected http://HOST[:PORT]/PATH, or the same with https");
  if (!is_plain_text(options_.token)) throw InputError("webhook_token: must be one line of text");
}

Webhook::~Webhook() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  wake_.notify_all();
}

void Webhook::post(store::StoredRound result, std::string server_name, std::string server_key) {
  queue_.add([this, result = std::move(result), name = std::move(server_name),
              key = std::move(server_key)] {
    deliver(dump({{"format", 1},
                  {"id", transport::random_token()},
                  {"server", {{"name", name}, {"key", key}}},
                  {"result", result_json(result)}}));
  });
}

void Webhook::deliver(const std::string& body) {
  http::HttpRequest request{"POST", options_.url, {{"Content-Type", "application/json"}}, body};
  if (!options_.token.empty()) request.headers["Authorization"] = "Bearer " + options_.token;

  for (int attempt = 1;; ++attempt) {
    const http::Fetched fetched = http::fetch(
        request,
        {.time_limit = std::chrono::seconds(8), .max_body_bytes = 0, .follow_redirects = true});
    const int status = fetched.response.status;
    if (status / 100 == 2) return;

    const std::string cause = status != 0 ? fmt::format("status {}", status) : fetched.error;
    const bool may_pass = status == 0 || status == 408 || status == 429 || status >= 500;
    std::unique_lock lock(mutex_);
    if (!may_pass || attempt == options_.attempts || closing_) {
      throw std::runtime_error(fmt::format("a result was not delivered ({})", cause));
    }
    const std::chrono::milliseconds asked =
        std::min<std::chrono::seconds>(fetched.retry_after, std::chrono::days(1));
    const std::chrono::milliseconds pause = std::min(
        std::max(options_.first_pause * (1 << (attempt - 1)), asked), options_.longest_pause);
    log::warn("webhook: attempt {} failed ({}); the next is in {} s", attempt, cause,
              pause.count() / 1000);
    wake_.wait_for(lock, pause, [&] { return closing_; });
  }
}

}  // namespace pileup::admin
