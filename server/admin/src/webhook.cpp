#include "pileup/admin/webhook.h"

#include <httplib.h>

#include "json.h"
#include "pileup/base/log.h"
#include "pileup/base/text.h"
#include "pileup/physics/error.h"
#include "pileup/transport/keys.h"

namespace pileup::admin {

Webhook::Webhook(WebhookOptions options) : options_(std::move(options)) {
  const std::string& url = options_.url;
  const std::size_t host = url.starts_with("https://") ? 8 : url.starts_with("http://") ? 7 : 0;
  const std::size_t path = std::min(url.find_first_of("/?", host), url.size());
  origin_ = url.substr(0, path);
  path_ = url[path] == '/' ? url.substr(path) : "/" + url.substr(path);
  bool valid = host != 0 && is_plain_text(url) && origin_.find_first_of("@ ") == std::string::npos;
  try {
    transport::split_host_port(origin_.substr(host));
  } catch (const InputError&) {
    valid = false;
  }
  if (!valid) throw InputError("webhook: expected http://HOST[:PORT]/PATH, or the same with https");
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
  httplib::Client client(origin_);
  client.set_connection_timeout(3);
  client.set_read_timeout(5);
  client.set_write_timeout(5);
  client.set_url_encode(false);
  if (!options_.token.empty()) client.set_bearer_token_auth(options_.token);

  for (int attempt = 1;; ++attempt) {
    httplib::Request request;
    request.method = "POST";
    request.path = path_;
    request.body = body;
    request.set_header("Content-Type", "application/json");
    int status = 0;
    request.response_handler = [&](const httplib::Response& response) {
      status = response.status;
      return false;  // The body, of whatever size, is of no use.
    };
    const httplib::Result result = client.send(request);
    if (result) status = result->status;
    if (status / 100 == 2) return;

    const std::string cause =
        status != 0 ? fmt::format("status {}", status) : httplib::to_string(result.error());
    const bool may_pass = status == 0 || status == 408 || status == 429 || status >= 500;
    std::unique_lock lock(mutex_);
    if (!may_pass || attempt == options_.attempts || closing_) {
      throw std::runtime_error(fmt::format("a result was not delivered ({})", cause));
    }
    log::warn("webhook: attempt {} failed ({})", attempt, cause);
    wake_.wait_for(lock, options_.first_pause * (1 << (attempt - 1)), [&] { return closing_; });
  }
}

}  // namespace pileup::admin
